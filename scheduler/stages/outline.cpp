#include "passes/outlining/holdings.h"
#include "passes/outlining/outliner.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void outline(JobState& job) {
  const auto pass = job.pass<passes::OutlinePass>();
  if (!pass || !job.world.may_optimize) return;
  job.phases.begin(Phase::kOutline);
  passes::outlining::Holdings::intern(job.program.symbols);
  const passes::ProgramFacts facts = job.link_declarations();
  passes::outlining::outline_program({*pass,
                                      job.program,
                                      facts,
                                      job.world.pins,
                                      job.api_levels,
                                      job.profiles.get(),
                                      {job.report.min_sdk},
                                      job.spec.options.renumber_lines},
                                     job.program, *pass, job.parallel_for);
  job.add_counts(passes::OutlinePass::kName, *pass);
}

}  // namespace dexmill::scheduler
