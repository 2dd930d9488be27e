#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

Status read_mapping(JobState&) { return {}; }

}  // namespace dexmill::scheduler
