#include "passes/signatures/widening.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void widen_access(JobState& job) {
  const auto pass = job.pass<passes::SignaturesPass>();
  if (!pass || !*pass->widen_access || !job.world.may_widen_access || !job.world.may_optimize)
    return;
  const passes::ProgramFacts facts = job.link_declarations();
  const passes::values::ClosedProgram closed(job.program, facts, job.parallel_for);
  const passes::Portability portability(facts, job.api_levels, job.report.min_sdk);
  passes::signatures::widen_access(closed, portability, job.program, *pass);
  job.add_counts(passes::SignaturesPass::kName, *pass);
  job.remake_work_list();
}

}  // namespace dexmill::scheduler
