#include "scheduler/optimization.h"

#include <array>
#include <atomic>
#include <map>
#include <optional>

#include "scheduler/cache/method_results.h"

namespace dexmill::scheduler {
namespace {

using passes::Outcome;

constexpr size_t kOutcomes = size_t(Outcome::kOurFault) + 1;

// What one slot has seen. Those with a method's number for key are merged in that order.
struct Tally {
  std::array<uint64_t, kOutcomes> outcomes{};
  uint64_t hits = 0;
  uint64_t misses = 0;
  std::vector<int64_t> counters;
  std::map<uint32_t, api::PassedThrough> passed_through;
  std::map<uint32_t, std::string> explanations;
};

std::string_view describe(Outcome outcome) {
  constexpr std::string_view kTexts[kOutcomes] = {
      "rewritten", "kept, since the input's instructions are no worse", "left alone",
      "passed through, since the input's code is invalid",
      "passed through, for a fault in dexmill"};
  return kTexts[size_t(outcome)];
}

// The scratch memory and the results of one slot.
class Worker {
 public:
  Worker(const OptimizationInput& input, const dex::Symbols& symbols, WorkList& work)
      : input_(input),
        symbols_(symbols),
        work_(work),
        facts_(input.facts),
        optimizer_(symbols, input.pipeline, input.target) {
    tally_.counters.resize(input.pipeline.counter_names().size());
    if (input.cache != nullptr) cached_.emplace(*input.cache);
  }

  void run(const Shard& shard, const JobGraph& graph) {
    if (cached_) cached_->groups().fetch(shard);
    for (const uint32_t group : shard.groups.indices()) {
      if (cached_) cached_->groups().open(group);
      for (const uint32_t number : work_.groups[group].methods.indices()) {
        graph.throw_if_cancelled();
        record(number, result_for(number));
      }
      if (cached_) cached_->groups().close();
    }
    if (cached_) cached_->groups().store();
  }

  Tally& tally() { return tally_; }
  const passes::MethodOptimizer& optimizer() const { return optimizer_; }
  std::unique_ptr<Arena> release_arena() { return std::move(arena_); }

 private:
  passes::MethodResult result_for(uint32_t number) {
    const MethodTask& task = work_.methods[number];
    if (!task.selected) return {.outcome = Outcome::kLeftAlone};
    if (input_.facts.must_leave_alone(*task.owner, *task.method)) {
      return {.outcome = Outcome::kLeftAlone,
              .reason = "an annotation or the configuration asks for that"};
    }
    facts_.begin_method(task.file, *task.owner, *task.method);
    if (!cached_) {
      std::string* text = input_.explanation != nullptr ? &tally_.explanations[number] : nullptr;
      return optimizer_.optimize(*task.method, facts_, *arena_, text);
    }
    if (std::optional<passes::MethodResult> hit = cached_->find(number, facts_, *arena_)) {
      ++tally_.hits;
      return *std::move(hit);
    }
    ++tally_.misses;
    // The questions of the variants that did not fit are not this result's.
    facts_.begin_method(task.file, *task.owner, *task.method);
    passes::MethodResult result = optimizer_.optimize(*task.method, facts_, *arena_);
    cached_->add(number, facts_, result);
    return result;
  }

  void record(uint32_t number, const passes::MethodResult& result) {
    MethodTask& task = work_.methods[number];
    if (result.code != nullptr) task.method->code = result.code;
    task.rewritten = result.outcome == Outcome::kRewritten;
    ++tally_.outcomes[size_t(result.outcome)];
    for (const passes::Count& count : result.counts) tally_.counters[count.counter] += count.amount;
    if (result.outcome == Outcome::kInputFault || result.outcome == Outcome::kOurFault) {
      tally_.passed_through[number] = {symbols_.spell(task.method->id), result.reason,
                                       result.outcome == Outcome::kInputFault};
    }
    if (input_.explanation != nullptr && task.selected) {
      std::string& text = tally_.explanations[number];
      text =
          fmt::format("==== {}\n{}Outcome: {}{}{}\n\n", symbols_.spell(task.method->id), text,
                      describe(result.outcome), result.reason.empty() ? "" : ": ", result.reason);
    }
  }

  const OptimizationInput& input_;
  const dex::Symbols& symbols_;
  WorkList& work_;
  passes::FactReader facts_;
  passes::MethodOptimizer optimizer_;
  std::optional<MethodResults> cached_;
  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
  Tally tally_;
};

void add_counts(const Tally& tally, const passes::Pipeline& pipeline, api::Report& report) {
  const auto count = [&](Outcome outcome) { return tally.outcomes[size_t(outcome)]; };
  report.methods.optimized += count(Outcome::kRewritten) + count(Outcome::kKept);
  report.methods.rewritten += count(Outcome::kRewritten);
  report.methods.passed_through += count(Outcome::kInputFault) + count(Outcome::kOurFault);
  report.cache.hits += tally.hits;
  report.cache.misses += tally.misses;
  for (size_t counter = 0; counter < tally.counters.size(); ++counter) {
    const auto& [pass, metric] = pipeline.counter_names()[counter];
    report.passes[pass][metric] += tally.counters[counter];
  }
}

}  // namespace

void optimize_methods(const OptimizationInput& input, dex::Program& program, WorkList& work,
                      JobGraph& graph, Phases& phases, api::Report& report) {
  std::vector<std::unique_ptr<Worker>> workers(graph.slots());
  std::atomic<size_t> done = 0;
  graph.for_each(work.shards.size(), [&](size_t shard, unsigned slot) {
    if (!workers[slot]) workers[slot] = std::make_unique<Worker>(input, program.symbols, work);
    workers[slot]->run(work.shards[shard], graph);
    phases.advance(++done, work.shards.size());
  });

  Tally all;
  for (const std::unique_ptr<Worker>& worker : workers) {
    if (!worker) continue;
    program.arenas.push_back(worker->release_arena());
    add_counts(worker->tally(), input.pipeline, report);
    all.passed_through.merge(worker->tally().passed_through);
    all.explanations.merge(worker->tally().explanations);
    for (const auto& [step, nanoseconds] : worker->optimizer().step_times()) {
      report.passes[step]["time_us"] += int64_t(nanoseconds / 1000);
    }
  }
  for (auto& [number, failure] : all.passed_through) {
    report.passed_through.push_back(std::move(failure));
  }
  for (const auto& [number, text] : all.explanations) *input.explanation += text;
}

}  // namespace dexmill::scheduler
