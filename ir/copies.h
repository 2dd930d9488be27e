// Finds the values that are only other names for one value.
#pragma once

#include <span>
#include <vector>

#include "ir/method.h"

namespace dexmill::ir {

enum class Through : uint8_t {
  kPhis = 0,  // A phi whose operands, itself aside, are all one value. Always looked through.
  kMoves = 1,
  kCasts = 2,
  kMovesAndCasts = 3,
};

class Origins {
 public:
  void compute(const Method& method, std::span<const BlockId> blocks, Through through);
  InstId operator[](InstId value);
  // The values that are not their own origin.
  std::span<const InstId> copies() const { return copies_; }

 private:
  IdVector<InstId, InstId> source_;
  std::vector<InstId> copies_;
  std::vector<InstId> phis_;
};

// Replaces every copy by its origin.
void remove_copies(Method& method, std::span<const BlockId> blocks, Through through,
                   Origins& origins);

// A phi holds a reference if any value that flows into it does; zeros alone say nothing.
void infer_phi_kinds(Method& method, std::span<const BlockId> blocks);

}  // namespace dexmill::ir
