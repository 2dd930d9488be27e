// Removes the jumps and repeats that are left once registers are known, and orders the blocks.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/lower/lower_options.h"
#include "ir/lower/machine.h"

namespace dexmill::ir {

// Such a block is not laid out: a copy of it stands wherever a goto to it would.
inline bool only_returns(const MachineBlock& block) {
  return block.insts.size() == 1 && op_info(block.insts[0].code.opcode).op == Op::kReturn;
}

class Tidier {
 public:
  // Returns the reachable blocks in their final order, the entry first.
  std::span<const BlockId> tidy(MachineCode& code, const Method& method,
                                const LowerOptions& options);

 private:
  void thread_jumps();
  BlockId destination(BlockId block);
  void share_returns();
  bool merge_tails();
  void merge_last_instructions(std::span<const BlockId> blocks);
  void chain_blocks();

  MachineCode* code_ = nullptr;
  std::vector<BlockId> order_;
  IdVector<BlockId, uint8_t> seen_;
  IdVector<BlockId, BlockId> destination_;
  std::vector<BlockId> group_;
  IdVector<BlockId, BlockId> follower_;
  IdVector<BlockId, BlockId> other_end_;  // Of the chain that a block starts or ends.
};

}  // namespace dexmill::ir
