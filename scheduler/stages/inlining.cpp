#include "scheduler/stages/inlining.h"

#include "passes/hot_calls/hot_calls.h"

namespace dexmill::scheduler {
namespace {

constexpr double kDefaultBudgetPercent = 5;

std::vector<passes::PlannedMethod> planned_methods(const WorkList& work) {
  std::vector<passes::PlannedMethod> methods;
  methods.reserve(work.methods.size());
  for (const MethodTask& task : work.methods)
    methods.push_back({task.method, task.owner, task.file});
  return methods;
}

// A share of the DEX that removal has left, which is judged by the number of methods.
uint64_t budget_bytes(const JobState& job) {
  const double percent = job.spec.options.speed_budget.value_or(
      job.profiles->has_call_counts() ? kDefaultBudgetPercent : 0);
  const double left = double(job.work.methods.size()) / double(job.report.methods.total + 1);
  return uint64_t(double(job.report.dex_bytes.before) * left * percent / 100);
}

// Our own policy waits for the smallest code and the most direct calls. Redex's look at blocks of
// the input.
Result<std::vector<passes::HotSite>> choose_hot_sites(JobState& job, const InliningSetup& setup,
                                                      Round round) {
  const auto pass = job.pass<passes::HotCallsPass>();
  if (!pass || !job.profiles || !job.profiles->has_method_profiles()) {
    return std::vector<passes::HotSite>();
  }
  const bool by_budget = pass->policy == passes::HotCallsPass::Policy::kBudget;
  if (by_budget ? !round.is_last : round.number > 0) return std::vector<passes::HotSite>();
  passes::CalleeCheck check(setup.graph, setup.rules);
  const passes::HotCallsInput input{job.program,   setup.graph, job.world,
                                    *job.profiles, check,       budget_bytes(job)};
  passes::HotCalls chosen;
  if (by_budget) {
    chosen = passes::choose_by_budget(input, *pass);
  } else {
    chosen = TRY(passes::choose_as_redex(input, *pass));
  }
  job.report.passes.erase(std::string(passes::HotCallsPass::kName));  // Of a round that was undone.
  job.add_counts(passes::HotCallsPass::kName, *pass);
  job.report.inline_decisions = std::move(chosen.decisions);
  for (std::string& warning : chosen.warnings) job.report.warnings.push_back(std::move(warning));
  return std::move(chosen.sites);
}

}  // namespace

InliningSetup::InliningSetup(const JobState& job, const passes::ProgramFacts& facts)
    : graph(facts, planned_methods(job.work), job.parallel_for),
      limits(job.program, job.setup.inliner),
      rules{job.world, limits, job.api_levels, job.report.min_sdk,
            job.profiles && job.profiles->has_call_counts() ? job.profiles.get() : nullptr} {}

Result<std::unique_ptr<InliningSetup>> plan_inlining(JobState& job,
                                                     const passes::ProgramFacts& facts,
                                                     Round round) {
  std::unique_ptr<InliningSetup> setup;
  if (!job.setup.pipeline.has("inline") || !job.world.may_optimize) return setup;
  job.graph.step("plan inlining");
  setup = std::make_unique<InliningSetup>(job, facts);
  setup->plan.emplace(setup->graph, setup->rules, TRY(choose_hot_sites(job, *setup, round)));
  return setup;
}

}  // namespace dexmill::scheduler
