#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void change_signatures(JobState&) {}

}  // namespace dexmill::scheduler
