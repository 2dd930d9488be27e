// Tells the methods about which a round knows more than the one before it did. The others are not
// worth optimizing again. A wrong "no" only costs size.
#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <vector>

#include "passes/facts/tables.h"

namespace dexmill::passes {

// What one round knew, as a hash for each name, and what it made of each method.
class RoundMemory {
 public:
  RoundMemory(const ProgramFacts& facts, const ParallelFor& parallel_for);

  // The method's code is valid and final. `allowance` is what inlining it may add to a caller, if
  // it is offered. Safe on any thread, once for each method.
  void note_result(const dex::Method& method, bool is_rewritten, std::optional<uint32_t> allowance);

  // This round's `earlier` lasts until the last call of the next two.
  void compare_with(const RoundMemory& earlier);
  bool has_news_of(const dex::Method& method) const;
  // Of a method whose result has been noted.
  bool has_better_offer_of(dex::MethodId callee) const;

 private:
  struct Outcome {
    bool is_valid = false;
    bool is_rewritten = false;
    uint16_t offer = 0;  // 1 more than its allowance.
  };

  const linking::Hierarchy* hierarchy_;  // Only while the round lasts.
  std::array<std::vector<uint32_t>, dex::kRefKinds> known_;
  IdVector<dex::MethodId, uint32_t> parameters_;
  IdVector<dex::MethodId, Outcome> outcomes_;
  const RoundMemory* earlier_ = nullptr;
  std::array<std::vector<bool>, dex::kRefKinds> changed_;
};

}  // namespace dexmill::passes
