#include "scheduler/stages/stages.h"

#include "passes/method_optimizer.h"
#include "passes/values/values_pass.h"
#include "storage/cache.h"

namespace dexmill::scheduler {
namespace {

void optimize(JobState& job) {
  if (job.cache != nullptr && !job.cache->read_only_reason().empty()) {
    job.report.warnings.push_back(job.cache->read_only_reason());
  }
  remove_unreachable(job, true);
  optimize_round(job, 0);
  if (job.world.closed && job.world.may_optimize &&
      job.setup.pipeline.has(passes::ValuesPass::kName)) {
    remove_unreachable(job, false);
    change_signatures(job);
    optimize_round(job, 1);
  }
  // Saving then overlaps with the rest.
  if (job.cache != nullptr) job.cache->save();
  if (job.world.closed) remove_unreachable(job, false);
  outline(job);
}

}  // namespace

Status run_stages(JobState& job) {
  passes::intern_pass_symbols(job.program.symbols);
  TRY(read_mapping(job));
  TRY(set_up_world(job));
  for (const MethodTask& task : job.work.methods) {
    if (task.selected) continue;
    job.world.pins.add(task.method->id, passes::kCodeKept | passes::kFrozen | passes::kNotInlined);
  }
  TRY(read_profiles(job));
  if (job.spec.options.preset != api::Preset::kNone) optimize(job);
  if (job.spec.probe.only_asks()) return {};
  job.phases.begin(Phase::kFinish);
  rewrite_profiles(job);
  TRY(number_lines(job));
  return pack(job);
}

}  // namespace dexmill::scheduler
