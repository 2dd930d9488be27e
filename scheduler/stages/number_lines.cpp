#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

Status number_lines(JobState&) { return {}; }

}  // namespace dexmill::scheduler
