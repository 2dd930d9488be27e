#include "scheduler/optimization.h"

#include <algorithm>
#include <atomic>
#include <optional>

#include "scheduler/cache/method_results.h"
#include "scheduler/cache/offer_digests.h"
#include "scheduler/method_pattern.h"

namespace dexmill::scheduler {
namespace {

using passes::Outcome;

std::string_view describe(Outcome outcome) {
  constexpr std::string_view kTexts[] = {
      "rewritten", "kept, since the input's instructions are no worse", "left alone",
      "passed through, since the input's code is invalid",
      "passed through, for a fault in dexmill"};
  return kTexts[size_t(outcome)];
}

// The scratch memory and the results of one slot.
class Worker {
 public:
  Worker(const OptimizationInput& input, JobState& job, IdVector<dex::MethodId, uint64_t>& bodies)
      : input_(input),
        job_(job),
        facts_(input.facts),
        optimizer_(job.program.symbols, job.setup.pipeline, input.target) {
    tally_.counters.resize(job.setup.pipeline.counter_names().size());
    if (!job.spec.probe.explain.empty()) explained_.emplace(job.spec.probe.explain);
    if (input.plan != nullptr) offers_.emplace(*input.plan);
    if (input.cache == nullptr) return;
    cached_.emplace(*input.cache);
    if (!offers_) return;
    digests_.emplace(*input.cache, bodies);
    facts_.set_callee_hasher([this](dex::MethodId callee) {
      return callee == current_ ? digests_->of(offers_->hot_offers())
                                : digests_->of(offers_->offer(callee));
    });
  }

  // Gives the number of methods.
  size_t run(const Shard& shard, uint32_t level) {
    const auto is_due = [&](uint32_t number) {
      return input_.plan == nullptr || input_.plan->level(number) == level;
    };
    groups_.clear();
    for (const uint32_t group : shard.groups.indices()) {
      if (std::ranges::any_of(job_.work.groups[group].methods.indices(), is_due)) {
        groups_.push_back(group);
      }
    }
    if (groups_.empty()) return 0;
    size_t done = 0;
    if (cached_) cached_->groups().fetch(groups_, level);
    for (uint32_t position = 0; position < groups_.size(); ++position) {
      if (cached_) cached_->groups().open(position);
      for (const uint32_t number : job_.work.groups[groups_[position]].methods.indices()) {
        if (!is_due(number)) continue;
        job_.graph.throw_if_cancelled();
        record(number, result_for(number));
        ++done;
      }
      if (cached_) cached_->groups().close();
    }
    if (cached_) cached_->groups().store();
    return done;
  }

  Tally finish() {
    job_.program.arenas.push_back(std::move(arena_));
    for (const auto& [step, time] : optimizer_.step_times()) tally_.step_nanoseconds[step] += time;
    return std::move(tally_);
  }

 private:
  passes::MethodResult result_for(uint32_t number) {
    const MethodTask& task = job_.work.methods[number];
    if (!task.selected) return {.outcome = Outcome::kLeftAlone};
    std::string* text = is_explained(*task.method) ? &tally_.explanations[number] : nullptr;
    if (input_.facts.must_leave_alone(*task.owner, *task.method)) {
      return {.outcome = Outcome::kLeftAlone,
              .reason = "an annotation or the configuration asks for that"};
    }
    current_ = task.method->id;
    if (offers_) offers_->begin_method(number);
    if (cached_) {
      facts_.begin_method(task.file, *task.owner, *task.method);
      if (std::optional<passes::MethodResult> hit = cached_->find(number, facts_, *arena_)) {
        ++tally_.hits;
        return *std::move(hit);
      }
      ++tally_.misses;
    }
    // The questions of the variants that did not fit are not this result's.
    facts_.begin_method(task.file, *task.owner, *task.method);
    passes::MethodResult result =
        optimizer_.optimize(*task.method, facts_, *arena_, text, offers_ ? &*offers_ : nullptr);
    if (cached_) cached_->add(number, facts_, result);
    return result;
  }

  bool is_explained(const dex::Method& method) const {
    return explained_ && explained_->matches(names_of(job_.program.symbols, method.input_id()));
  }

  void record(uint32_t number, const passes::MethodResult& result) {
    MethodTask& task = job_.work.methods[number];
    if (result.code != nullptr) task.method->code = result.code;
    task.rewritten = result.outcome == Outcome::kRewritten;
    const bool is_valid = task.rewritten || result.outcome == Outcome::kKept;
    if (offers_ && is_valid && input_.plan->is_candidate(number)) {
      offers_->mark_ready(number);
      if (digests_) digests_->add_body(*task.method);
    }
    ++tally_.outcomes[size_t(result.outcome)];
    for (const passes::Count& count : result.counts) tally_.counters[count.counter] += count.amount;
    const auto spelling = [&] { return job_.program.symbols.spell(task.method->input_id()); };
    if (result.outcome == Outcome::kInputFault || result.outcome == Outcome::kOurFault) {
      tally_.passed_through[number] = {spelling(), result.reason,
                                       result.outcome == Outcome::kInputFault};
    }
    if (const auto text = tally_.explanations.find(number); text != tally_.explanations.end()) {
      text->second =
          fmt::format("==== {}\n{}Outcome: {}{}{}\n\n", spelling(), text->second,
                      describe(result.outcome), result.reason.empty() ? "" : ": ", result.reason);
    }
  }

  const OptimizationInput& input_;
  JobState& job_;
  passes::FactReader facts_;
  passes::MethodOptimizer optimizer_;
  std::optional<MethodPattern> explained_;
  std::optional<passes::PlannedOffers> offers_;
  std::optional<MethodResults> cached_;
  std::optional<OfferDigests> digests_;
  dex::MethodId current_;
  std::vector<uint32_t> groups_;
  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
  Tally tally_;
};

}  // namespace

void Tally::add(Tally&& other) {
  for (size_t index = 0; index < outcomes.size(); ++index) outcomes[index] += other.outcomes[index];
  hits += other.hits;
  misses += other.misses;
  counters.resize(other.counters.size());
  for (size_t index = 0; index < counters.size(); ++index) counters[index] += other.counters[index];
  for (const auto& [step, time] : other.step_nanoseconds) step_nanoseconds[step] += time;
  passed_through.merge(other.passed_through);
  explanations.merge(other.explanations);
}

Tally optimize_methods(const OptimizationInput& input, JobState& job) {
  const WorkList& work = job.work;
  std::vector<bool> has_level(passes::InlinePlan::kLevels);
  for (uint32_t number = 0; number < work.methods.size(); ++number) {
    has_level[input.plan != nullptr ? input.plan->level(number) : 0] = true;
  }
  IdVector<dex::MethodId, uint64_t> bodies;
  if (input.plan != nullptr && input.cache != nullptr) {
    bodies.resize(job.program.symbols.method_count());
  }
  std::vector<std::unique_ptr<Worker>> workers(job.graph.slots());
  std::atomic<size_t> done = 0;
  for (uint32_t level = 0; level < has_level.size(); ++level) {
    if (!has_level[level]) continue;
    job.graph.for_each(work.shards.size(), [&](size_t shard, unsigned slot) {
      if (!workers[slot]) workers[slot] = std::make_unique<Worker>(input, job, bodies);
      job.phases.advance(done += workers[slot]->run(work.shards[shard], level),
                         work.methods.size());
    });
  }

  Tally all;
  for (const std::unique_ptr<Worker>& worker : workers) {
    if (worker) all.add(worker->finish());
  }
  return all;
}

}  // namespace dexmill::scheduler
