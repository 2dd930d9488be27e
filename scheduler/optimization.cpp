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

// The methods of one level, in a task for each shard that has any.
struct Wave {
  std::vector<uint32_t> numbers;
  std::vector<IndexRange> tasks;
};

std::vector<Wave> make_waves(const WorkList& work, const passes::InlinePlan* plan) {
  std::vector<Wave> waves(passes::InlinePlan::kLevels);
  for (const Shard& shard : work.shards) {
    for (const uint32_t number : shard.methods.indices()) {
      waves[plan != nullptr ? plan->level(number) : 0].numbers.push_back(number);
    }
    for (Wave& wave : waves) {
      const uint32_t first = wave.tasks.empty() ? 0 : wave.tasks.back().end;
      if (first < wave.numbers.size()) wave.tasks.push_back({first, uint32_t(wave.numbers.size())});
    }
  }
  return waves;
}

// The scratch memory and the results of one slot.
class Worker {
 public:
  Worker(const OptimizationInput& input, JobState& job, IdVector<dex::MethodId, uint64_t>& bodies)
      : input_(input),
        job_(job),
        facts_(input.facts, input.cache != nullptr),
        optimizer_(job.program.symbols, job.setup.pipeline, input.target) {
    tally_.counters.resize(job.setup.pipeline.counter_names().size());
    if (job.spec.options.trace) optimizer_.time_steps();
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

  // `numbers` are of one level, and in order.
  void run(std::span<const uint32_t> numbers, uint32_t level) {
    due_.clear();
    groups_.clear();
    for (const uint32_t number : numbers) {
      if (!is_worth_optimizing(number)) {
        record(number, {.outcome = Outcome::kKept});
        continue;
      }
      due_.push_back(number);
      const uint32_t group = job_.work.methods[number].group;
      if (groups_.empty() || groups_.back() != group) groups_.push_back(group);
    }
    if (cached_) cached_->groups().fetch(groups_, level);
    auto next = due_.begin();
    for (uint32_t position = 0; position < groups_.size(); ++position) {
      if (cached_) cached_->groups().open(position);
      for (; next != due_.end() && job_.work.methods[*next].group == groups_[position]; ++next) {
        job_.graph.throw_if_cancelled();
        record(*next, result_for(*next));
      }
      if (cached_) cached_->groups().close();
    }
    if (cached_) cached_->groups().store();
  }

  Tally finish() {
    job_.program.arenas.push_back(std::move(arena_));
    for (const auto& [step, time] : optimizer_.step_times()) tally_.step_nanoseconds[step] += time;
    return std::move(tally_);
  }

 private:
  bool is_worth_optimizing(uint32_t number) const {
    const passes::RoundMemory* memory = input_.memory;
    const MethodTask& task = job_.work.methods[number];
    if (!input_.target.is_rerun || !task.selected || memory->has_news_of(*task.method)) return true;
    const passes::InlinePlan* plan = input_.plan;
    if (plan == nullptr) return false;
    const auto has_better_offer = [&](const passes::CallSite& site) {
      return site.callee != passes::kNoMethod && plan->level(site.callee) < plan->level(number) &&
             memory->has_better_offer_of(job_.work.methods[site.callee].method->id);
    };
    return !plan->hot_sites(number).empty() ||
           std::ranges::any_of(plan->graph().sites(number), has_better_offer);
  }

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
    std::optional<passes::MethodResult> hit;
    if (cached_) {
      facts_.begin_method(task.file, *task.owner, *task.method);
      hit = cached_->find(number, facts_, *arena_);
      ++(hit ? tally_.hits : tally_.misses);
      if (hit && !is_sampled(number)) return *std::move(hit);
    }
    // The questions of the variants that did not fit are not this result's.
    facts_.begin_method(task.file, *task.owner, *task.method);
    passes::MethodResult result =
        optimizer_.optimize(*task.method, facts_, *arena_, text, offers_ ? &*offers_ : nullptr);
    if (hit) {
      ++tally_.verified;
      if (!cached_->confirm(number, *hit, facts_, result)) tally_.differing.insert(number);
    } else if (cached_) {
      cached_->add(number, facts_, result);
    }
    return result;
  }

  // Evenly spread, so that the share is met in a job of any size.
  bool is_sampled(uint32_t number) const {
    const double share = job_.spec.options.verify_cache / 100;
    return uint64_t((number + 1) * share) != uint64_t(number * share);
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
    if (input_.memory != nullptr && is_valid) {
      input_.memory->note_result(
          *task.method, task.rewritten,
          input_.plan != nullptr ? input_.plan->allowance(number) : std::nullopt);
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
  std::vector<uint32_t> due_;
  std::vector<uint32_t> groups_;
  std::unique_ptr<Arena> arena_ = std::make_unique<Arena>();
  Tally tally_;
};

}  // namespace

void Tally::add(Tally&& other) {
  for (size_t index = 0; index < outcomes.size(); ++index) outcomes[index] += other.outcomes[index];
  hits += other.hits;
  misses += other.misses;
  verified += other.verified;
  differing.merge(other.differing);
  counters.resize(other.counters.size());
  for (size_t index = 0; index < counters.size(); ++index) counters[index] += other.counters[index];
  for (const auto& [step, time] : other.step_nanoseconds) step_nanoseconds[step] += time;
  passed_through.merge(other.passed_through);
  explanations.merge(other.explanations);
}

Tally optimize_methods(const OptimizationInput& input, JobState& job) {
  const WorkList& work = job.work;
  IdVector<dex::MethodId, uint64_t> bodies;
  if (input.plan != nullptr && input.cache != nullptr) {
    bodies.resize(job.program.symbols.method_count());
  }
  std::vector<std::unique_ptr<Worker>> workers(job.graph.slots());
  std::atomic<size_t> done = 0;
  const std::vector<Wave> waves = make_waves(work, input.plan);
  for (uint32_t level = 0; level < waves.size(); ++level) {
    const Wave& wave = waves[level];
    job.graph.for_each(wave.tasks.size(), [&](size_t task, unsigned slot) {
      if (!workers[slot]) workers[slot] = std::make_unique<Worker>(input, job, bodies);
      const auto [first, end] = wave.tasks[task];
      workers[slot]->run(std::span(wave.numbers).subspan(first, end - first), level);
      job.phases.advance(done += end - first, work.methods.size());
    });
  }

  Tally all;
  for (const std::unique_ptr<Worker>& worker : workers) {
    if (worker) all.add(worker->finish());
  }
  return all;
}

}  // namespace dexmill::scheduler
