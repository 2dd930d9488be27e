#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void remove_unreachable(JobState&, bool) {}

}  // namespace dexmill::scheduler
