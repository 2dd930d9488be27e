#include "passes/values/propagation.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void propagate_values(JobState& job, passes::ProgramFacts& facts) {
  const auto pass = job.pass<passes::ValuesPass>();
  if (!pass || !job.world.closed || !job.world.may_optimize) return;
  if (job.known_values) {
    facts.tables().values = *std::exchange(job.known_values, std::nullopt);
    return;
  }
  job.graph.step("propagate values");
  const passes::values::ClosedProgram closed(job.program, facts, job.parallel_for);
  facts.tables().values = passes::values::propagate(closed, *pass);
  job.add_counts(passes::ValuesPass::kName, *pass);
}

}  // namespace dexmill::scheduler
