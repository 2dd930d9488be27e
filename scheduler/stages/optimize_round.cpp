#include <algorithm>
#include <optional>

#include "formats/dex/assembler.h"
#include "scheduler/cache/class_summaries.h"
#include "scheduler/optimization.h"
#include "scheduler/stages/inlining.h"
#include "scheduler/stages/stages.h"

namespace dexmill::scheduler {
namespace {

using passes::Outcome;

Result<Tally> link_and_optimize(JobState& job, Round round,
                                std::shared_ptr<passes::RoundMemory>& memory) {
  job.phases.begin(Phase::kSummarize);
  const passes::Pipeline& pipeline = job.setup.pipeline;
  const passes::Target target{job.report.min_sdk, job.spec.options.renumber_lines,
                              round.number > 0};
  std::optional<JobCache> cache;
  if (job.cache != nullptr && job.spec.probe.explain.empty()) {
    job.graph.step("make keys");
    if (!job.key_parts) {
      job.key_parts = std::make_shared<KeyParts>(BaseLines(
          job.program.symbols, job.work, pipeline.has("inline") && !target.renumber_lines));
    }
    job.key_parts->names.catch_up(job.program.symbols, job.parallel_for);
    cache.emplace(*job.cache, job.program.symbols, *job.key_parts, job.work,
                  JobCache::Setting{job.spec.cache_scope, round.number, pipeline, target},
                  job.graph);
    job.graph.step("summarize");
  }
  const JobCache* cached = cache ? &*cache : nullptr;
  const std::vector<passes::ClassSummary> summaries =
      summarize_classes(job.program.symbols, job.work, cached, job.graph);

  job.phases.begin(Phase::kLink);
  passes::ProgramFacts facts = job.link(summaries);
  propagate_values(job, facts);
  const std::unique_ptr<InliningSetup> inlining = TRY(plan_inlining(job, facts, round));

  if (round.number > 0 || !round.is_last) {
    job.graph.step("find news");
    memory = std::make_shared<passes::RoundMemory>(facts, job.parallel_for);
    if (job.last_round) memory->compare_with(*job.last_round);
  }

  job.phases.begin(Phase::kOptimize);
  return optimize_methods(
      {facts, target, inlining ? &*inlining->plan : nullptr, cached, memory.get()}, job);
}

// Using a class that fails verification throws, which the round did not allow for. Gives whether
// it found one, and has then undone the round.
bool undo_if_unverifiable(JobState& job, const Tally& tally) {
  bool found = false;
  for (const auto& [number, failure] : tally.passed_through) {
    const MethodTask& task = job.work.methods[number];
    if (!failure.input_fault) continue;
    job.unverifiable.push_back(task.owner->type);
    job.world.pins.add(task.method->id, passes::kLeftAlone);
    job.report.passed_through.push_back(failure);
    found = true;
  }
  if (!found) return false;
  for (const MethodTask& task : job.work.methods) task.method->code = task.input;
  for (const auto& [number, text] : tally.explanations) {
    const auto failure = tally.passed_through.find(number);
    if (failure != tally.passed_through.end() && failure->second.input_fault) {
      job.result.explanation += text;
    }
  }
  job.remake_work_list();
  return true;
}

// The passes over a method work together, so their gain is told apart only by whether they inlined.
void count_saved_bytes(JobState& job) {
  int64_t with_inlining = 0;
  int64_t without = 0;
  for (const MethodTask& task : job.work.methods) {
    if (!task.rewritten) continue;
    const dex::Code& output = *task.method->code;
    (output.inlined.size() > task.input->inlined.size() ? with_inlining : without) +=
        int64_t{dex::estimated_size(*task.input)} - dex::estimated_size(output);
  }
  if (job.setup.pipeline.has("inline")) job.report.passes["inline"]["bytes_saved"] += with_inlining;
  job.report.passes["shrink"]["bytes_saved"] += without;
}

// Methods are counted by what the first round did with them, unless a later one fails.
void add_to_report(JobState& job, const Tally& tally, uint32_t round) {
  api::Report& report = job.report;
  if (round == 0) {
    report.methods.optimized = tally.count(Outcome::kRewritten) + tally.count(Outcome::kKept);
    report.methods.unreachable = report.methods.total - job.work.methods.size();
  }
  const std::vector<api::PassedThrough> earlier = report.passed_through;
  for (const auto& [number, failure] : tally.passed_through) {
    if (std::ranges::count(earlier, failure.method, &api::PassedThrough::method) > 0) continue;
    report.passed_through.push_back(failure);
    if (round > 0) --report.methods.optimized;
  }
  report.methods.passed_through = report.passed_through.size();
  report.cache.hits += tally.hits;
  report.cache.misses += tally.misses;
  report.cache.verified += tally.verified;
  report.cache.differing += tally.differing.size();
  for (const uint32_t number : tally.differing) {
    report.warnings.push_back(fmt::format(
        "the cache had another result for {} than computing it gave. The computed one is used. "
        "This is a fault in dexmill, which should be reported.",
        job.program.symbols.spell(job.work.methods[number].method->input_id())));
  }
  for (size_t counter = 0; counter < tally.counters.size(); ++counter) {
    const auto& [pass, metric] = job.setup.pipeline.counter_names()[counter];
    report.passes[pass][metric] += tally.counters[counter];
  }
  for (const auto& [step, nanoseconds] : tally.step_nanoseconds) {
    report.passes[step]["time_us"] += int64_t(nanoseconds / 1000);
  }
  for (const auto& [number, text] : tally.explanations) job.result.explanation += text;
}

}  // namespace

Status optimize_round(JobState& job, uint32_t round, bool is_last) {
  job.remake_work_list();
  Tally tally;
  std::shared_ptr<passes::RoundMemory> memory;
  do {
    tally = TRY(link_and_optimize(job, {round, is_last}, memory));
  } while (undo_if_unverifiable(job, tally));
  add_to_report(job, tally, round);
  count_saved_bytes(job);
  job.last_round = is_last ? nullptr : memory;
  job.work = WorkList();
  return {};
}

}  // namespace dexmill::scheduler
