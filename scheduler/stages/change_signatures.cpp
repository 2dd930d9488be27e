#include "passes/signatures/new_signatures.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void change_signatures(JobState& job) {
  const auto pass = job.pass<passes::SignaturesPass>();
  const auto values_pass = job.pass<passes::ValuesPass>();
  if (!pass || !values_pass || !job.world.closed || !job.world.may_optimize) return;
  job.graph.step("link");
  const passes::ProgramFacts facts = job.link();
  job.graph.step("propagate values");
  const passes::values::ClosedProgram closed(job.program, facts, job.parallel_for);
  passes::KnownValues& known =
      job.known_values.emplace(passes::values::propagate(closed, *values_pass));
  job.add_counts(passes::ValuesPass::kName, *values_pass);
  job.graph.step("change signatures");
  const passes::Portability portability(facts, job.api_levels, job.report.min_sdk);
  const passes::signatures::Setting setting{portability, job.report.min_sdk,
                                            job.spec.options.renumber_lines};
  if (!passes::signatures::change_signatures(closed, known, setting, job.program, job.world, *pass))
    return;
  job.add_counts(passes::SignaturesPass::kName, *pass);
}

}  // namespace dexmill::scheduler
