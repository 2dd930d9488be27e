// Spends the speed budget on the call sites that save the most calls for each byte. Inlining into a
// method that is itself inlined costs once for each of its copies.
#include <algorithm>
#include <queue>

#include "passes/hot_calls/features.h"
#include "passes/hot_calls/hot_calls.h"
#include "passes/hot_calls/site_estimates.h"

namespace dexmill::passes {
namespace {

// The least share of a site's calls for which a test of the receiver pays.
constexpr double kDominant = 0.3;
// A site must do a fiftieth as well as the rate at which the whole budget would save every call.
constexpr double kLeastYield = 0.02;
constexpr uint32_t kLongestChain = 7;
// In code units.
constexpr double kCallAndReturn = 5;
constexpr double kGuard = 12;
constexpr double kLargestCallee = 1200;
// With the lines and the longer encodings that more registers bring.
constexpr double kBytesPerUnit = 2.3;

class Spender {
 public:
  Spender(const HotCallsInput& input, HotCallsPass& pass)
      : input_(input), graph_(input.graph), pass_(pass), nodes_(graph_.size()) {
    for (uint32_t number = 0; number < graph_.size(); ++number) {
      nodes_[number].units = double(graph_[number].input->units.size());
    }
  }

  HotCalls run() {
    const std::vector<SiteEstimate> sites = estimate_sites(input_);
    std::priority_queue<std::pair<double, size_t>> queue;
    double all_calls = 0;
    for (size_t index = 0; index < sites.size(); ++index) {
      all_calls += sites[index].calls;
      if (is_worth_asking(sites[index])) queue.emplace(yield(sites[index]), index);
    }
    const auto budget = double(input_.budget_bytes);
    std::vector<bool> accepted(sites.size());
    double spent = 0;
    while (!queue.empty() && queue.top().first >= kLeastYield * all_calls / budget) {
      const auto [earlier_yield, index] = queue.top();
      queue.pop();
      const SiteEstimate& site = sites[index];
      if (yield(site) < earlier_yield) {
        queue.emplace(yield(site), index);
      } else if (spent + cost(site) <= budget && fits(site.site)) {
        spent += cost(site);
        accept(site);
        accepted[index] = true;
      }
    }
    pass_.budget_bytes.total = int64_t(budget);
    pass_.spent_bytes.total = int64_t(spent);
    return conclude(sites, accepted);
  }

 private:
  // The accepted sites form a graph without cycles. A walk follows each of its paths, and as each
  // path is a copy that was paid for, the budget bounds it.
  struct Node {
    double units = 0;
    double copies = 1;
    std::vector<uint32_t> callers;
    std::vector<uint32_t> callees;
  };

  bool is_worth_asking(const SiteEstimate& each) {
    const auto [caller, pc, callee, is_exact] = each.site;
    const dex::Method& method = *graph_[callee].method;
    const bool constructs = (method.flags & dex::kAccConstructor) != 0;
    return each.share >= kDominant && caller != callee &&
           (!constructs || graph_[caller].owner == graph_[callee].owner) &&
           input_.check.of_declaration(callee) == nullptr &&
           input_.check.of_pair(caller, callee) == nullptr;
  }

  double growth(const SiteEstimate& each) const {
    return std::max(nodes_[each.site.callee].units - kCallAndReturn, 1.0) +
           (each.needs_guard ? kGuard : 0);
  }
  double cost(const SiteEstimate& each) const {
    return kBytesPerUnit * growth(each) * nodes_[each.site.caller].copies;
  }
  double yield(const SiteEstimate& each) const { return each.calls / cost(each); }

  // Calls `visit(method)` at the end of each path, and gives the length of the longest. Recursion
  // is no deeper than kLongestChain.
  template <class Visit>
  uint32_t walk(uint32_t from, std::vector<uint32_t> Node::*edges, Visit visit) {
    visit(from);
    uint32_t longest = 0;
    for (const uint32_t next : nodes_[from].*edges) {
      longest = std::max(longest, 1 + walk(next, edges, visit));
    }
    return longest;
  }

  bool fits(const HotSite& site) {
    bool closes_cycle = false;
    const uint32_t below = walk(site.callee, &Node::callees,
                                [&](uint32_t each) { closes_cycle |= each == site.caller; });
    const uint32_t above = walk(site.caller, &Node::callers, [](uint32_t) {});
    return !closes_cycle && below + above < kLongestChain &&
           nodes_[site.callee].units <= kLargestCallee;
  }

  void accept(const SiteEstimate& each) {
    const auto [caller, pc, callee, is_exact] = each.site;
    const double units = growth(each);
    const double copies = nodes_[caller].copies;
    walk(caller, &Node::callers, [&](uint32_t above) { nodes_[above].units += units; });
    walk(callee, &Node::callees, [&](uint32_t below) { nodes_[below].copies += copies; });
    nodes_[caller].callees.push_back(callee);
    nodes_[callee].callers.push_back(caller);
  }

  HotCalls conclude(std::span<const SiteEstimate> sites, const std::vector<bool>& accepted) {
    HotCalls result;
    Features features(graph_, input_.profiles);
    if (*pass_.log_decisions) result.decisions.push_back(Features::csv_header());
    for (size_t index = 0; index < sites.size(); ++index) {
      const HotSite& site = sites[index].site;
      if (*pass_.log_decisions) {
        result.decisions.push_back(
            features.csv_line(site.caller, site.callee, sites[index].calls, accepted[index]));
      }
      if (!accepted[index]) continue;
      result.sites.push_back(site);
      pass_.saved_calls.total += int64_t(std::min(sites[index].calls, 1e12));
    }
    pass_.sites.total = std::ssize(sites);
    pass_.accepted_sites.total = std::ssize(result.sites);
    pass_.interaction_count.total = std::ssize(input_.profiles.interactions);
    return result;
  }

  const HotCallsInput& input_;
  const CallGraph& graph_;
  HotCallsPass& pass_;
  std::vector<Node> nodes_;
};

}  // namespace

HotCalls choose_by_budget(const HotCallsInput& input, HotCallsPass& pass) {
  return input.budget_bytes == 0 ? HotCalls() : Spender(input, pass).run();
}

}  // namespace dexmill::passes
