#include "scheduler/stages/stages.h"

#include "passes/method_optimizer.h"
#include "passes/removal/stack_readers.h"
#include "passes/values/values_pass.h"
#include "storage/cache.h"

namespace dexmill::scheduler {
namespace {

Status optimize(JobState& job) {
  if (job.cache != nullptr && !job.cache->read_only_reason().empty()) {
    job.report.warnings.push_back(job.cache->read_only_reason());
  }
  remove_unreachable(job);
  const passes::Pipeline& pipeline = job.setup.pipeline;
  if (pipeline.has("inline") || pipeline.has("outline")) {
    job.graph.step("find stack readers");
    passes::pin_stack_readers(job.program, job.world.pins);
  }
  if (job.world.may_widen_access) widen_access(job);
  // What one round proves and inlines leaves more for a second only if nothing else can use it.
  const bool has_second_round =
      job.world.closed && job.world.may_optimize && pipeline.has(passes::ValuesPass::kName);
  TRY(optimize_round(job, 0, !has_second_round));
  if (has_second_round) {
    remove_unreachable(job);
    change_signatures(job);
    // For the hot calls, which the last round inlines.
    if (!job.world.may_widen_access) widen_access(job);
    TRY(optimize_round(job, 1, true));
  }
  job.key_parts = nullptr;
  // Saving then overlaps with the rest.
  if (job.cache != nullptr) job.cache->save();
  remove_unreachable(job);
  job.remover = nullptr;
  outline(job);
  return {};
}

}  // namespace

Status run_stages(JobState& job) {
  passes::intern_pass_symbols(job.program.symbols);
  job.graph.step("read mapping");
  TRY(read_mapping(job));
  job.graph.step("apply rules");
  TRY(set_up_world(job));
  for (const MethodTask& task : job.work.methods) {
    if (task.selected) continue;
    job.world.pins.add(task.method->id, passes::kLeftAlone);
  }
  job.work = WorkList();
  job.file.release_pages();
  for (const MappedFile& library : job.setup.library_files) library.release_pages();
  if (!job.spec.probe.why.empty()) return say_why(job);
  job.graph.step("read profiles");
  TRY(read_profiles(job));
  if (job.spec.options.preset != api::Preset::kNone) TRY(optimize(job));
  if (job.spec.probe.only_asks()) return {};
  job.phases.begin(Phase::kFinish);
  rewrite_profiles(job);
  job.graph.step("number lines");
  number_lines(job);
  job.graph.step("pack");
  TRY(pack(job));
  measure_classes(job);
  return {};
}

}  // namespace dexmill::scheduler
