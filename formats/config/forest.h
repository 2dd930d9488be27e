// Redex's random forests: trees that vote on a decision from a few numbers about it.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::config {

// What a forest that chooses the register allocator may test, in the order of `accepts`.
inline constexpr std::string_view kAllocatorFeatures[] = {"caller_insns", "caller_regs",
                                                          "caller_blocks", "caller_edges"};

class Forest {
 public:
  // An empty text gives a forest without trees, which accepts everything.
  static Result<Forest> parse(std::string_view text, std::span<const std::string_view> features);

  size_t tree_count() const { return roots_.size(); }
  // Both take one value for each of the features given to `parse`.
  float sum_of_votes(std::span<const float> values) const;
  bool accepts(std::span<const float> values) const {
    return 2 * sum_of_votes(values) >= float(tree_count());
  }

 private:
  friend class ForestParser;

  // A test's first branch follows it directly.
  struct Node {
    float number = 0;  // A test's threshold, or a leaf's vote.
    uint32_t feature = 0;
    uint32_t second = 0;  // Zero in a leaf.
  };

  std::vector<Node> nodes_;
  std::vector<uint32_t> roots_;
};

}  // namespace dexmill::config
