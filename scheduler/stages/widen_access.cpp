#include "passes/hot_calls/hot_calls_pass.h"
#include "passes/profiles/profiles.h"
#include "passes/signatures/widening.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {
namespace {

// What the speed budget may copy into other classes.
std::vector<passes::PlannedMethod> find_hot_code(const JobState& job) {
  std::vector<passes::PlannedMethod> hot;
  if (!job.profiles || !job.setup.pipeline.has(passes::HotCallsPass::kName) ||
      job.spec.options.speed_budget == 0.0) {
    return hot;
  }
  const passes::values::ProgramCode code(job.program);
  std::ranges::copy_if(
      code.methods(), std::back_inserter(hot), [&](const passes::PlannedMethod& each) {
        return job.profiles->measured_peak(each.method->input_id()).calls >= passes::kHotCalls;
      });
  return hot;
}

}  // namespace

void widen_access(JobState& job) {
  const auto pass = job.pass<passes::SignaturesPass>();
  if (!pass || !*pass->widen_access || !job.world.closed || !job.world.may_optimize) return;
  const std::vector<passes::PlannedMethod> hot = find_hot_code(job);
  if (!job.world.may_widen_access && hot.empty()) return;
  job.graph.step("widen access");
  const passes::ProgramFacts facts = job.link_declarations();
  const passes::values::ClosedProgram closed(job.program, facts, job.parallel_for);
  const passes::Portability portability(facts, job.api_levels, job.report.min_sdk);
  passes::signatures::widen_access(closed, portability, hot, job.program, *pass);
  job.add_counts(passes::SignaturesPass::kName, *pass);
}

}  // namespace dexmill::scheduler
