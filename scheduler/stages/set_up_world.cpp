#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

Status set_up_world(JobState&) { return {}; }

}  // namespace dexmill::scheduler
