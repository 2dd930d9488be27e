#include <optional>

#include "scheduler/cache/class_summaries.h"
#include "scheduler/optimization.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void optimize_round(JobState& job, uint32_t round) {
  job.phases.begin(Phase::kSummarize);
  const passes::Target target{job.report.min_sdk, job.spec.options.renumber_lines};
  const bool explains = !job.spec.probe.explain.empty();
  std::optional<JobCache> cache;
  if (job.cache != nullptr && !explains && round == 0) {
    cache.emplace(*job.cache, job.program.symbols, job.work, job.setup.pipeline, target, job.graph);
  }
  const JobCache* cached = cache ? &*cache : nullptr;
  const std::vector<passes::ClassSummary> summaries =
      summarize_classes(job.program.symbols, job.work, cached, job.graph);

  job.phases.begin(Phase::kLink);
  passes::ProgramFacts facts = job.link(summaries);
  propagate_values(job, facts);

  job.phases.begin(Phase::kOptimize);
  const OptimizationInput input{facts, job.setup.pipeline, target, cached,
                                explains ? &job.result.explanation : nullptr};
  optimize_methods(input, job.program, job.work, job.graph, job.phases, job.report);
}

}  // namespace dexmill::scheduler
