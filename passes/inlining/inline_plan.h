// Decides, on references and sizes alone, which methods are worth offering to their callers, and
// an order in which callees are optimized first.
#pragma once

#include <span>
#include <vector>

#include "passes/inlining/inlining.h"
#include "passes/inlining/portability.h"
#include "support/parallel.h"

namespace dexmill::passes {

struct PlannedMethod {
  const dex::Method* method = nullptr;  // Its code is replaced while the plan is in use.
  const dex::Class* owner = nullptr;
  uint32_t file = 0;
};

// Methods are numbered by their place in `methods`, where those of one class are adjacent.
class InlinePlan {
 public:
  InlinePlan(const ProgramFacts& facts, const World& world, std::vector<PlannedMethod> methods,
             const ParallelFor& parallel_for);

  // A method inlines only methods of lower levels, so each level can be optimized in parallel.
  uint32_t level(uint32_t number) const { return nodes_[number].level; }
  uint32_t level_count() const { return level_count_; }
  bool is_candidate(uint32_t number) const { return nodes_[number].is_candidate; }
  // The method has its final code, and the verifier found that valid.
  void mark_ready(uint32_t number) { nodes_[number].is_ready = true; }

 private:
  friend class PlannedOffers;
  static constexpr uint32_t kNoMethod = UINT32_MAX;
  struct Node {
    const dex::Code* input = nullptr;
    std::span<const uint32_t> callees;
    uint32_t sites = 0;
    uint8_t level = 0;
    bool is_candidate = false;
    bool is_removable = false;  // Once no call is left.
    bool is_ready = false;
  };
  struct Calls {
    std::vector<uint32_t> callees;
    std::vector<uint64_t> open_selectors;  // Of virtual calls with several targets.
  };

  uint64_t selector_of(dex::MethodId method) const;
  void find_calls(size_t first, size_t end, Calls& calls);
  void choose_candidates(const World& world);
  void assign_levels();

  const ProgramFacts& facts_;
  const linking::Hierarchy& hierarchy_;
  std::vector<PlannedMethod> methods_;
  std::vector<Node> nodes_;
  std::vector<Calls> calls_;
  IdVector<dex::MethodId, uint32_t> number_of_;
  uint32_t level_count_ = 1;
};

// One thread's view of the plan, from one caller at a time.
class PlannedOffers final : public Offers {
 public:
  PlannedOffers(const InlinePlan& plan, const library::ApiLevels& api, uint32_t min_sdk)
      : plan_(plan), portability_(plan.facts_, api, min_sdk) {}

  void begin_method(uint32_t number) { caller_ = number; }
  Offer offer(dex::MethodId callee) override;
  // The callee's number, if it has been offered.
  uint32_t number_of(dex::MethodId callee) const { return plan_.number_of_[callee]; }

 private:
  const char* refusal(const PlannedMethod& callee);

  const InlinePlan& plan_;
  Portability portability_;
  uint32_t caller_ = 0;
  const dex::Class* host_ = nullptr;
  std::vector<const dex::Code*> host_code_;
};

}  // namespace dexmill::passes
