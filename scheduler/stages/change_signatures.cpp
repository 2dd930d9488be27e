#include "passes/signatures/new_signatures.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void change_signatures(JobState& job) {
  const auto pass = job.pass<passes::SignaturesPass>();
  const auto values_pass = job.pass<passes::ValuesPass>();
  if (!pass || !values_pass || !job.world.closed || !job.world.may_optimize) return;
  const passes::ProgramFacts facts = job.link();
  const passes::values::ClosedProgram closed(job.program, facts, job.parallel_for);
  const passes::KnownValues known = passes::values::propagate(closed, *values_pass);
  const passes::Portability portability(facts, job.api_levels, job.report.min_sdk);
  const passes::signatures::Setting setting{portability, job.report.min_sdk,
                                            job.spec.options.renumber_lines};
  if (!passes::signatures::change_signatures(closed, known, setting, job.program, job.world, *pass))
    return;
  job.add_counts(passes::SignaturesPass::kName, *pass);
  job.remake_work_list();
}

}  // namespace dexmill::scheduler
