#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

Status pack(JobState&) { return {}; }

}  // namespace dexmill::scheduler
