#include "passes/inlining/inline_plan.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_set.hpp>

#include "ir/op.h"
#include "passes/profiles/profiles.h"

namespace dexmill::passes {
namespace {

// In code units, before the callee is optimized.
constexpr size_t kSmallCallee = 48;
constexpr size_t kLargestCallee = 600;
// What a method costs besides its instructions: a code header, an id, a class entry, a name
// and lines.
constexpr uint32_t kMethodOverhead = 25;
// A guard, a cast, a null check and the moves that a larger frame brings.
constexpr uint32_t kHotSiteOverhead = 32;

bool has_branches(const dex::Code& code) {
  for (uint32_t pc = 0; pc < code.units.size(); pc += dex::length_at(code.units, pc)) {
    const ir::Op op = ir::op_info(dex::Opcode(uint8_t(code.units[pc]))).op;
    if (op == ir::Op::kIf || op == ir::Op::kSwitch) return true;
  }
  return false;
}

}  // namespace

InlinePlan::InlinePlan(const CallGraph& graph, const InliningRules& rules, std::vector<HotSite> hot)
    : graph_(graph), rules_(rules), hot_(std::move(hot)), nodes_(graph.size()) {
  std::ranges::stable_sort(hot_, {}, &HotSite::caller);
  choose_candidates();
  assign_levels();
}

std::span<const HotSite> InlinePlan::hot_sites(uint32_t caller) const {
  return std::ranges::equal_range(hot_, caller, {}, &HotSite::caller);
}

uint32_t InlinePlan::share_of_removal(uint32_t number) const {
  const Node& node = nodes_[number];
  const auto units = uint32_t(graph_[number].method->code->units.size());
  return node.is_removable ? (kMethodOverhead + units) / node.sites : 0;
}

std::optional<uint32_t> InlinePlan::allowance(uint32_t number) const {
  if (!nodes_[number].is_small) return std::nullopt;
  return share_of_removal(number);
}

void InlinePlan::choose_candidates() {
  const World& world = rules_.world;
  const CalleeCheck check(graph_, rules_);
  boost::unordered_flat_set<uint64_t> open_selectors;
  for (uint32_t number = 0; number < graph_.size(); ++number) {
    for (const CallSite& site : graph_.sites(number)) {
      if (site.callee != kNoMethod) {
        ++nodes_[site.callee].sites;
      } else if (world.may_remove) {
        open_selectors.insert(graph_.selector_of(site.reference));
      }
    }
  }
  for (const HotSite& site : hot_) nodes_[site.callee].is_hot = true;
  for (uint32_t number = 0; number < graph_.size(); ++number) {
    Node& node = nodes_[number];
    const dex::Method& method = *graph_[number].method;
    if (const char* reason = check.of_declaration(number)) {
      node = {.refusal = reason};
    }
    if (node.sites == 0) continue;
    node.is_removable = world.may_remove && !world.pins.has(method.id, kKept) &&
                        !open_selectors.contains(graph_.selector_of(method.id));
    const bool may_move_whole = node.is_removable && node.sites == 1;
    node.is_small = method.code->units.size() <= (may_move_whole ? kLargestCallee : kSmallCallee);
  }
}

// A call that closes a cycle finds its callee unfinished and is ignored, so cycles break in the
// order of the methods.
void InlinePlan::assign_levels() {
  constexpr uint8_t kLast = kLevels - 1;
  enum State : uint8_t { kNew, kOpen, kDone };
  std::vector<State> states(nodes_.size(), kNew);
  // Each method that is open, followed by the callees that it has yet to look at.
  std::vector<uint32_t> pending;
  std::vector<size_t> open;
  const auto enter = [&](uint32_t number) {
    states[number] = kOpen;
    open.push_back(pending.size());
    pending.push_back(number);
    for (const CallSite& site : graph_.sites(number)) {
      if (site.callee != kNoMethod && nodes_[site.callee].is_small) pending.push_back(site.callee);
    }
    for (const HotSite& site : hot_sites(number)) {
      if (is_candidate(site.callee)) pending.push_back(site.callee);
    }
  };
  for (uint32_t root = 0; root < nodes_.size(); ++root) {
    if (!is_candidate(root)) {
      nodes_[root].level = kLast;
    } else if (states[root] == kNew) {
      enter(root);
    }
    while (!open.empty()) {
      const uint32_t next = pending.back();
      if (open.back() + 1 == pending.size()) {
        states[next] = kDone;
        open.pop_back();
      } else if (states[next] == kNew) {
        enter(next);
        continue;
      } else if (states[next] == kDone && nodes_[next].level + 1 < kLast) {
        uint8_t& level = nodes_[pending[open.back()]].level;
        level = std::max<uint8_t>(level, nodes_[next].level + 1);
      }
      pending.pop_back();
    }
  }
}

void PlannedOffers::mark_ready(uint32_t number) {
  InlinePlan::Node& node = plan_.nodes_[number];
  node.refusal = check_.of_code(number);
  node.has_branches = has_branches(*plan_.graph_[number].method->code);
}

Offer PlannedOffers::checked_offer(uint32_t callee, uint32_t allowance) {
  if (plan_.level(callee) >= plan_.level(caller_)) {
    return {.refusal = "it is part of a cycle, or of too long a chain"};
  }
  const InlinePlan::Node& node = plan_.nodes_[callee];
  if (node.refusal != nullptr) return {.refusal = node.refusal};
  const dex::Method& method = *plan_.graph_[callee].method;
  const auto units = uint32_t(method.code->units.size());
  allowance += plan_.share_of_removal(callee);
  // Spares the check of what can neither fit in the place of a call nor fold.
  if (units > kCallUnits + 2 + 2 * method.code->ins + allowance && !node.has_branches) return {};
  if (const char* reason = check_.of_pair(caller_, callee)) return {.refusal = reason};
  return {&method, nullptr, allowance};
}

// A hot method that stays small can be inlined in turn, here or by ART.
bool PlannedOffers::would_burden_caller(uint32_t callee) const {
  const auto calls = [&](uint32_t number) {
    return plan_.rules_.profiles->measured_peak(plan_.graph_[number].method->input_id()).calls;
  };
  return plan_.rules_.profiles != nullptr && calls(caller_) >= kHotCalls && calls(callee) == 0 &&
         plan_.graph_[caller_].input->units.size() <= kSmallCallee &&
         plan_.graph_[callee].method->code->units.size() > kCallUnits + 2;
}

Offer PlannedOffers::offer(dex::MethodId callee) {
  const uint32_t number = plan_.graph_.number_of(callee);
  if (number == kNoMethod || !plan_.nodes_[number].is_small) return {};
  if (would_burden_caller(number)) return {.refusal = "it never ran, and its caller is hot"};
  return checked_offer(number, 0);
}

std::span<const HotOffer> PlannedOffers::hot_offers() {
  hot_.clear();
  for (const HotSite& site : plan_.hot_sites(caller_)) {
    const bool is_final = plan_.level(site.callee) < plan_.level(caller_);
    const size_t units = is_final ? plan_.graph_[site.callee].method->code->units.size() : 0;
    hot_.push_back({site.pc, checked_offer(site.callee, 2 * units + kHotSiteOverhead)});
    hot_.back().offer.needs_exact_guard = site.needs_exact_guard;
  }
  return hot_;
}

}  // namespace dexmill::passes
