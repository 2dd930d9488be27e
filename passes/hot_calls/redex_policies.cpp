// The three policies of Redex's PerfMethodInlinePass. Each judges a pair of caller and callee, and
// then each of its call sites.
#include <algorithm>
#include <functional>
#include <ranges>
#include <unordered_set>

#include "passes/hot_calls/features.h"
#include "passes/hot_calls/hot_calls.h"
#include "support/suggest.h"

namespace dexmill::passes {
namespace {

using Policy = HotCallsPass::Policy;

constexpr float kPopular = 80;
constexpr double kLeastWarm = 50;
constexpr double kLeastHot = 100;
constexpr uint32_t kLargeMethod = 240;
constexpr uint32_t kSmallMethod = 20;

struct Scenario {
  const Interaction* rows = nullptr;
  double warm = kLeastWarm;
  double hot = kLeastHot;
  std::unordered_set<uint32_t> top;  // Input ids.
};

struct Pair {
  uint32_t caller = 0;
  uint32_t callee = 0;
  bool is_accepted = false;
  bool is_forced = false;
  std::optional<double> score;
};

class Chooser {
 public:
  Chooser(const HotCallsInput& input, HotCallsPass& pass)
      : input_(input), graph_(input.graph), pass_(pass), features_(input.graph, input.profiles) {}

  Result<HotCalls> run() {
    TRY(choose_scenarios());
    if (pass_.policy == Policy::kCallerList) TRY(read_list());
    std::vector<uint32_t> callees;
    for (uint32_t caller = 0; caller < graph_.size(); ++caller) {
      callees.clear();
      for (const CallSite& site : graph_.sites(caller)) callees.push_back(site.callee);
      std::ranges::sort(callees);
      callees.erase(std::unique(callees.begin(), callees.end()), callees.end());
      for (const uint32_t callee : callees) {
        if (callee != kNoMethod) judge(pairs_.emplace_back(Pair{caller, callee}));
      }
    }
    if (pass_.policy == Policy::kForest && *pass_.break_chains) break_chains();
    if (*pass_.log_decisions) result_.decisions.push_back(Features::csv_header());
    for (const Pair& pair : pairs_) conclude(pair);
    count();
    return std::move(result_);
  }

 private:
  dex::MethodId input_id(uint32_t number) const { return graph_[number].method->input_id(); }

  // The most-called first, then by name.
  std::vector<dex::MethodId> ranked(const Interaction& rows, double least_appear) const {
    std::vector<dex::MethodId> methods;
    for (const dex::MethodId id : rows.methods()) {
      if (rows.row(id)->appear100 >= least_appear) methods.push_back(id);
    }
    std::ranges::sort(methods, [&](dex::MethodId left, dex::MethodId right) {
      return std::pair(-rows.row(left)->calls, left) < std::pair(-rows.row(right)->calls, right);
    });
    return methods;
  }

  void add_scenario(const Interaction& rows) {
    Scenario& scenario = scenarios_.emplace_back(Scenario{&rows});
    if (const std::vector<dex::MethodId> popular = ranked(rows, kPopular); !popular.empty()) {
      const auto lowest_of_top = [&](size_t share) {
        return rows.row(popular[std::max<size_t>(popular.size() / share, 1) - 1])->calls;
      };
      scenario.warm = std::max(kLeastWarm, lowest_of_top(4));
      scenario.hot = std::max(kLeastHot, lowest_of_top(10));
    }
    for (const dex::MethodId id : ranked(rows, *pass_.top_appear)) {
      if (std::ssize(scenario.top) < *pass_.top_count) scenario.top.insert(id.index);
    }
  }

  Status choose_scenarios() {
    const Profiles& profiles = input_.profiles;
    if (pass_.policy != Policy::kForest || (*pass_.interactions).empty()) {
      for (const Interaction& rows : profiles.interactions) add_scenario(rows);
      return {};
    }
    for (const auto part : std::views::split(*pass_.interactions, ',')) {
      std::string name(part.begin(), part.end());
      name.erase(0, name.find_first_not_of(' '));
      name.erase(name.find_last_not_of(' ') + 1);
      if (const Interaction* rows = profiles.find(name)) {
        add_scenario(*rows);
        continue;
      }
      std::vector<std::string> known;
      known.reserve(profiles.interactions.size());
      for (const Interaction& rows : profiles.interactions) known.push_back(rows.name());
      return Error::bad_input("`interactions` names \"{}\", which no profile has.{}", name,
                              did_you_mean(name, known));
    }
    return {};
  }

  Status read_list() {
    CallerList list =
        TRY(read_caller_list(*pass_.caller_list, *pass_.caller_list_prefix, input_.program)
                .within("caller_list_file"));
    for (const dex::MethodId id : list.methods) listed_.insert(id.index);
    result_.warnings = std::move(list.warnings);
    return {};
  }

  // Whether `test(scenario, caller's row, callee's row)` holds where both have a row.
  template <class Test>
  bool in_some_scenario(const Pair& pair, Test test) const {
    return std::ranges::any_of(scenarios_, [&](const Scenario& scenario) {
      const MethodStats* caller = scenario.rows->row(input_id(pair.caller));
      const MethodStats* callee = scenario.rows->row(input_id(pair.callee));
      return caller != nullptr && callee != nullptr && test(scenario, *caller, *callee);
    });
  }

  bool by_method_profiles(const Pair& pair) {
    return in_some_scenario(pair, [&](const Scenario& scenario, auto& caller, auto& callee) {
      if (std::min(caller.appear100, callee.appear100) < kPopular ||
          std::min(caller.calls, callee.calls) < scenario.warm) {
        return false;
      }
      const auto [smaller, larger] =
          std::minmax({features_.instructions(pair.caller), features_.instructions(pair.callee)});
      return larger <= kLargeMethod &&
             (smaller < kSmallMethod || std::max(caller.calls, callee.calls) >= scenario.hot);
    });
  }

  bool by_list(const Pair& pair) const {
    return listed_.contains(graph_[pair.caller].method->id.index) &&
           std::ranges::any_of(scenarios_, [&](const Scenario& scenario) {
             const MethodStats* row = scenario.rows->row(input_id(pair.callee));
             return row != nullptr && row->calls >= *pass_.listed_hits &&
                    row->appear100 >= float(*pass_.listed_appear);
           });
  }

  bool by_forest(Pair& pair) {
    pair.is_forced = std::ranges::any_of(scenarios_, [&](const Scenario& scenario) {
      return scenario.top.contains(input_id(pair.caller).index) &&
             scenario.top.contains(input_id(pair.callee).index) &&
             features_.instructions(pair.callee) >= *pass_.top_size;
    });
    const auto both_reach = [&](double least, auto column) {
      return least < 0 || in_some_scenario(pair, [&](const Scenario&, auto& caller, auto& callee) {
               return float(std::min(caller.*column, callee.*column)) >= float(least);
             });
    };
    if (!both_reach(*pass_.min_hits, &MethodStats::calls) ||
        !both_reach(*pass_.min_appear, &MethodStats::appear100)) {
      return pair.is_forced;
    }
    const PairFeatures values = features_.of(pair.caller, pair.callee);
    const float sum = pass_.forest.sum_of_votes(values);
    pair.score = sum;
    const auto threshold = float(*pass_.accept_threshold);
    if (pair.is_forced || threshold == 0) return pair.is_forced || pass_.forest.accepts(values);
    return *pass_.accept_over ? sum >= threshold : sum <= threshold;
  }

  void judge(Pair& pair) {
    if (pass_.policy == Policy::kForest) {
      pair.is_accepted = by_forest(pair);
    } else {
      pair.is_accepted =
          pass_.policy == Policy::kCallerList ? by_list(pair) : by_method_profiles(pair);
    }
  }

  void break_chains() {
    struct Ranked {
      std::tuple<double, std::string, std::string> order;
      Pair* pair;
    };
    const dex::Symbols& symbols = input_.program.symbols;
    std::vector<Ranked> accepted;
    for (Pair& pair : pairs_) {
      pair.is_accepted &= pair.caller != pair.callee;
      if (!pair.is_accepted) continue;
      const MethodStats* row = scenarios_[0].rows->row(input_id(pair.callee));
      accepted.push_back({{row != nullptr ? -row->calls : 0, symbols.spell(input_id(pair.callee)),
                           symbols.spell(input_id(pair.caller))},
                          &pair});
    }
    std::ranges::stable_sort(accepted, {}, &Ranked::order);
    std::unordered_set<uint32_t> inlined;
    for (const Ranked& each : accepted) {
      if (!inlined.contains(each.pair->caller)) inlined.insert(each.pair->callee);
    }
    for (const Ranked& each : accepted)
      each.pair->is_accepted = !inlined.contains(each.pair->caller);
  }

  bool block_reaches(const Pair& pair, uint32_t pc, double least, float BlockStats::*column) const {
    return least < 0 || std::ranges::any_of(scenarios_, [&](const Scenario& scenario) {
             const auto block = scenario.rows->block_at_offset(input_id(pair.caller), pc);
             return block && (*block).*column >= float(least);
           });
  }

  void conclude(const Pair& pair) {
    if (*pass_.log_decisions) {
      result_.decisions.push_back(
          features_.csv_line(pair.caller, pair.callee, pair.score, pair.is_accepted));
    }
    if (!pair.is_accepted) return;
    ++pass_.accepted_pairs.total;
    const bool checks_blocks = pass_.policy == Policy::kForest && !pair.is_forced;
    for (const CallSite& site : graph_.sites(pair.caller)) {
      if (site.callee != pair.callee) continue;
      ++pass_.sites.total;
      if (!checks_blocks ||
          (block_reaches(pair, site.pc, *pass_.min_block_hits, &BlockStats::hits) &&
           block_reaches(pair, site.pc, *pass_.min_block_appear, &BlockStats::appear100))) {
        result_.sites.push_back({pair.caller, site.pc, pair.callee});
      }
    }
  }

  void count() {
    pass_.pairs.total = std::ssize(pairs_);
    pass_.accepted_sites.total = std::ssize(result_.sites);
    pass_.used_forest.total = pass_.policy == Policy::kForest ? 1 : 0;
    pass_.used_list.total = pass_.policy == Policy::kCallerList ? 1 : 0;
    pass_.interaction_count.total = std::ssize(scenarios_);
    pass_.list_size.total = std::ssize(listed_);
    pass_.listed_hits_100.total = int64_t(*pass_.listed_hits * 100);
    pass_.listed_appear_100.total = int64_t(*pass_.listed_appear * 100);
    pass_.top_count_used.total = *pass_.top_count;
    pass_.top_size_used.total = *pass_.top_size;
  }

  const HotCallsInput& input_;
  const CallGraph& graph_;
  HotCallsPass& pass_;
  Features features_;
  std::vector<Scenario> scenarios_;
  std::unordered_set<uint32_t> listed_;
  std::vector<Pair> pairs_;
  HotCalls result_;
};

}  // namespace

Result<HotCalls> choose_as_redex(const HotCallsInput& input, HotCallsPass& pass) {
  return Chooser(input, pass).run();
}

}  // namespace dexmill::passes
