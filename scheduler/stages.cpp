#include "scheduler/stages.h"

#include <optional>

#include "scheduler/cache/class_summaries.h"
#include "scheduler/optimization.h"

namespace dexmill::scheduler {
namespace {

// Summarizes, links and optimizes the program as it now is.
void optimize_round(JobState& job) {
  job.phases.begin(Phase::kSummarize);
  const passes::Target target{.min_sdk = job.report.min_sdk};
  const bool explains = !job.spec.probe.explain.empty();
  std::optional<JobCache> cache;
  if (job.cache != nullptr && !explains) {
    cache.emplace(*job.cache, job.program.symbols, job.work, job.setup.pipeline, target, job.graph);
  }
  const JobCache* cached = cache ? &*cache : nullptr;
  const std::vector<passes::ClassSummary> summaries =
      summarize_classes(job.program.symbols, job.work, cached, job.graph);

  job.phases.begin(Phase::kLink);
  const auto facts = passes::ProgramFacts::link(job.program, {.min_sdk = target.min_sdk,
                                                              .options = job.setup.facts,
                                                              .library = &job.setup.library,
                                                              .summaries = summaries,
                                                              .parallel_for = job.parallel_for});

  job.phases.begin(Phase::kOptimize);
  const OptimizationInput input{facts, job.setup.pipeline, target, cached,
                                explains ? &job.result.explanation : nullptr};
  optimize_methods(input, job.program, job.work, job.graph, job.phases, job.report);
}

}  // namespace

Status run_stages(JobState& job) {
  if (job.spec.options.preset == api::Preset::kNone) return {};
  passes::intern_pass_symbols(job.program.symbols);
  if (job.cache != nullptr && !job.cache->read_only_reason().empty()) {
    job.report.warnings.push_back(job.cache->read_only_reason());
  }
  optimize_round(job);
  // Saving then overlaps with writing the package.
  if (job.cache != nullptr) job.cache->save();
  return {};
}

}  // namespace dexmill::scheduler
