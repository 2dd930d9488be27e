// Tracks which value each register holds while a method is lifted, making phis on demand. This is
// the construction of Braun and others, with a worklist in place of recursion.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/cfg.h"
#include "ir/method.h"

namespace dexmill::ir {

// Thrown inside the lifter and the verifier, and caught at their surface.
struct InvalidCode {
  const char* reason;
};

class RegisterValues {
 public:
  explicit RegisterValues(Method& method) : method_(method) {}

  // All blocks and edges exist by now. Blocks are then filled in reverse postorder.
  void reset(uint32_t registers);
  // Before a block is filled: takes over the values on which its predecessors agree.
  void enter(BlockId block, const Cfg& cfg);
  void write(BlockId block, uint32_t reg, InstId value);
  InstId read(BlockId block, uint32_t reg, bool wide);
  // Gives the phis their operands, once every block is filled.
  void complete_phis();

 private:
  static constexpr InstId kUpperHalf{UINT32_MAX - 1};
  static constexpr InstId kBrokenPair{UINT32_MAX - 2};

  InstId* row(BlockId block) { return &held_[size_t{block.index} * registers_]; }
  InstId known(BlockId block, uint32_t reg, bool wide);

  Method& method_;
  uint32_t registers_ = 0;
  std::vector<InstId> held_;  // At the end of each block so far; "none" if not yet looked up.
  std::vector<std::pair<InstId, uint32_t>> incomplete_;
};

}  // namespace dexmill::ir
