#include "passes/profiles/profiles.h"
#include "passes/profiles/rewriting.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void rewrite_profiles(JobState& job) {
  using passes::InlinedFlags;
  if (!job.profiles) return;
  job.profile.rules =
      rewrite_rules(job.profiles->baseline, job.program, InlinedFlags::kToAllCallers);
  job.startup_rules = rewrite_rules(job.profiles->startup, job.program, InlinedFlags::kOnlyIfLost);
}

}  // namespace dexmill::scheduler
