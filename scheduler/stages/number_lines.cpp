#include "passes/lines/numbering.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {

void number_lines(JobState& job) {
  const api::JobOptions& options = job.spec.options;
  const bool renumbers = options.renumber_lines && options.preset != api::Preset::kNone;
  passes::NumberedLines numbered = passes::number_lines(
      job.program, *job.input_sources, {job.report.min_sdk, renumbers}, job.parallel_for);
  job.result.mapping = std::move(numbered.mapping);
  job.report.lines = renumbers ? "renumbered" : numbered.has_new_lines ? "added" : "unchanged";
}

}  // namespace dexmill::scheduler
