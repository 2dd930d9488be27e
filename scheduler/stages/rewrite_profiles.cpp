#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void rewrite_profiles(JobState&) {}

}  // namespace dexmill::scheduler
