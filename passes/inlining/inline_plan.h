// Decides, on references and sizes alone, which methods are worth offering to their callers, and
// an order in which callees are optimized first.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "passes/inlining/callee_check.h"
#include "passes/inlining/inlining.h"

namespace dexmill::passes {

class InlinePlan {
 public:
  // A longer chain of calls is cut, which bounds the waves that a round takes.
  static constexpr uint32_t kLevels = 12;

  InlinePlan(const CallGraph& graph, const InliningRules& rules, std::vector<HotSite> hot);

  // A method inlines only methods of lower levels, so each level can be optimized in parallel.
  // Those that nothing inlines have the last.
  uint32_t level(uint32_t number) const { return nodes_[number].level; }
  bool is_candidate(uint32_t number) const {
    return nodes_[number].is_small || nodes_[number].is_hot;
  }
  // What inlining this method may add at each site, once it has its final code. Nothing if it is
  // not offered everywhere.
  std::optional<uint32_t> allowance(uint32_t number) const;
  const CallGraph& graph() const { return graph_; }
  std::span<const HotSite> hot_sites(uint32_t caller) const;

 private:
  friend class PlannedOffers;
  struct Node {
    uint32_t sites = 0;
    uint8_t level = 0;
    bool is_small = false;  // Small enough to be offered everywhere.
    bool is_hot = false;
    bool is_removable = false;  // Once no call is left.
    bool has_branches = false;
    const char* refusal = "it was not optimized";
  };

  uint32_t share_of_removal(uint32_t number) const;
  void choose_candidates();
  void assign_levels();

  const CallGraph& graph_;
  const InliningRules& rules_;
  std::vector<HotSite> hot_;  // By caller.
  std::vector<Node> nodes_;
};

// One thread's view of the plan, from one caller at a time.
class PlannedOffers final : public Offers {
 public:
  explicit PlannedOffers(InlinePlan& plan) : plan_(plan), check_(plan.graph_, plan.rules_) {}

  void begin_method(uint32_t number) { caller_ = number; }
  Offer offer(dex::MethodId callee) override;
  std::span<const HotOffer> hot_offers() override;
  // This candidate has its final code, and the verifier found that valid.
  void mark_ready(uint32_t number);

 private:
  bool would_burden_caller(uint32_t callee) const;
  Offer checked_offer(uint32_t callee, uint32_t allowance);

  InlinePlan& plan_;
  CalleeCheck check_;
  uint32_t caller_ = 0;
  std::vector<HotOffer> hot_;
};

}  // namespace dexmill::passes
