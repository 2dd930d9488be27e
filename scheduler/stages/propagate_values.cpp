#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void propagate_values(JobState&, passes::ProgramFacts&) {}

}  // namespace dexmill::scheduler
