#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

Status read_profiles(JobState&) { return {}; }

}  // namespace dexmill::scheduler
