#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void outline(JobState&) {}

}  // namespace dexmill::scheduler
