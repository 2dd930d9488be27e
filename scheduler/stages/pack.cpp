#include "passes/packing/class_order.h"
#include "passes/packing/packer.h"
#include "passes/packing/packing_pass.h"
#include "scheduler/stages/stages.h"
#include "scheduler/table_limits.h"

namespace dexmill::scheduler {

Status pack(JobState& job) {
  const std::unique_ptr<passes::PackingPass> pass = job.pass<passes::PackingPass>();
  if (pass) pass->files_before.total = int64_t(job.program.files.size());
  passes::Packing packing = passes::pack_program(
      job.program, job.package, passes::find_startup(job.startup_rules, job.program),
      {.min_sdk = job.report.min_sdk, .merge = pass != nullptr}, job.parallel_for);
  if (packing.overfull) throw NoRoom{*packing.overfull};
  job.write_plan = std::make_shared<dex::WritePlan>(std::move(packing.plan));
  if (pass) {
    pass->files_after.total = int64_t(job.program.files.size());
    job.add_counts(passes::PackingPass::kName, *pass);
  }
  return {};
}

}  // namespace dexmill::scheduler
