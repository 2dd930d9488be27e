// Block orders, dominators and loops. Each is computed on demand and kept until an edge changes.
#pragma once

#include <span>
#include <vector>

#include "ir/method.h"

namespace dexmill::ir {

class Cfg {
 public:
  explicit Cfg(Method& method) : method_(method) {}

  // The reachable blocks in reverse postorder. Empties the others first. The span stays as it is
  // while edges change, until the next call of any member that is not const.
  std::span<const BlockId> order();
  // The same blocks such that each subtree of the dominator tree is contiguous and a block follows
  // all its predecessors but those on back edges.
  std::span<const BlockId> dominator_order();
  void find_loops();

  // After `order`.
  uint32_t rank(BlockId block) const { return nodes_[block].rank; }
  bool has_cycles() const { return has_cycles_; }
  bool is_loop_header(BlockId block) const { return nodes_[block].is_header; }
  // After `dominator_order`.
  BlockId dominator(BlockId block) const { return nodes_[block].dominator; }
  bool dominates(BlockId above, BlockId below) const {
    return nodes_[below].enter - nodes_[above].enter < nodes_[above].subtree;
  }
  BlockId common_dominator(BlockId left, BlockId right) const;
  // Whether an instruction has completed on every path to the start of another block.
  bool completes_before(InstId inst, BlockId block) const;
  // After `find_loops`.
  uint32_t loop_depth(BlockId block) const { return nodes_[block].loop_depth; }

 private:
  static constexpr uint32_t kUnreached = UINT32_MAX;
  struct Node {
    uint32_t rank = kUnreached;
    BlockId dominator;
    uint32_t enter = 0;
    uint32_t subtree = 0;
    uint32_t next_child = 0;
    uint32_t loop_depth = 0;
    BlockId last_loop;
    bool is_header = false;
  };
  struct Frame {
    BlockId block;
    uint32_t edges_left = 0;
  };

  void search();
  void find_dominators();

  Method& method_;
  uint64_t version_ = 0;
  bool has_cycles_ = false;
  bool has_dominators_ = false;
  bool has_loops_ = false;
  IdVector<BlockId, Node> nodes_;
  std::vector<BlockId> order_;
  std::vector<BlockId> dominator_order_;
  std::vector<Frame> stack_;
  std::vector<BlockId> worklist_;
};

// Counts each value's uses in reachable code.
void count_uses(const Method& method, std::span<const BlockId> blocks,
                IdVector<InstId, uint32_t>& uses);

}  // namespace dexmill::ir
