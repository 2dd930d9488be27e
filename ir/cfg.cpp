#include "ir/cfg.h"

#include <algorithm>

namespace dexmill::ir {

std::span<const BlockId> Cfg::order() {
  if (version_ == method_.edge_version()) return order_;
  search();
  has_cycles_ = has_dominators_ = has_loops_ = false;
  if (order_.size() < method_.block_limit()) {
    for (size_t index = 0; index < method_.block_limit(); ++index) {
      const BlockId block(index);
      if (rank(block) == kUnreached && method_[block].first) method_.truncate(method_[block].first);
    }
  }
  for (const BlockId block : order_) {
    for (const BlockId pred : method_[block].preds) {
      if (rank(pred) >= rank(block)) has_cycles_ = nodes_[block].is_header = true;
    }
  }
  version_ = method_.edge_version();
  return order_;
}

// Visits handlers first and fall-through last, which puts fall-through first in the result.
void Cfg::search() {
  nodes_.assign(method_.block_limit(), {});
  order_.clear();
  const auto visit = [&](BlockId id) {
    nodes_[id].rank = 0;
    stack_.push_back({id, uint32_t(method_[id].succs.size() + method_[id].catches.size())});
  };
  visit(Method::kEntry);
  while (!stack_.empty()) {
    Frame& top = stack_.back();
    if (top.edges_left == 0) {
      order_.push_back(top.block);
      stack_.pop_back();
      continue;
    }
    const Block& block = method_[top.block];
    const size_t edge = --top.edges_left;
    const BlockId target = edge < block.succs.size()
                               ? block.succs[edge].target
                               : block.catches[edge - block.succs.size()].target;
    if (rank(target) == kUnreached) visit(target);
  }
  std::reverse(order_.begin(), order_.end());
  for (uint32_t index = 0; index < order_.size(); ++index) nodes_[order_[index]].rank = index;
}

BlockId Cfg::common_dominator(BlockId left, BlockId right) const {
  while (left != right) {
    while (rank(left) > rank(right)) left = dominator(left);
    while (rank(right) > rank(left)) right = dominator(right);
  }
  return left;
}

// The iterative method of Cooper, Harvey and Kennedy.
void Cfg::find_dominators() {
  nodes_[Method::kEntry].dominator = Method::kEntry;
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId block : std::span(order_).subspan(1)) {
      BlockId found;
      // Last to first: the many predecessors of a handler form a chain, which is then walked once.
      const std::vector<BlockId>& preds = method_[block].preds;
      for (auto pred = preds.rbegin(); pred != preds.rend(); ++pred) {
        if (dominator(*pred)) found = found ? common_dominator(found, *pred) : *pred;
      }
      changed |= has_cycles_ && found != dominator(block);
      nodes_[block].dominator = found;
    }
  }
}

std::span<const BlockId> Cfg::dominator_order() {
  order();
  if (has_dominators_) return dominator_order_;
  has_dominators_ = true;
  find_dominators();
  for (size_t index = order_.size(); index-- > 0;) {
    Node& node = nodes_[order_[index]];
    node.subtree += 1;
    if (index > 0) nodes_[node.dominator].subtree += node.subtree;
  }
  dominator_order_.resize(order_.size());
  for (const BlockId block : order_) {
    Node& node = nodes_[block];
    if (block != Method::kEntry) {
      node.enter = nodes_[node.dominator].next_child;
      nodes_[node.dominator].next_child += node.subtree;
    }
    node.next_child = node.enter + 1;
    dominator_order_[node.enter] = block;
  }
  return dominator_order_;
}

bool Cfg::completes_before(InstId inst, BlockId block) const {
  const BlockId home = method_[inst].block;
  if (home == block || !dominates(home, block)) return false;
  if (method_[home].catches.empty() || method_.thrower(home) != inst) return true;
  if (method_[home].succs.empty()) return false;
  const BlockId next = method_[home].succs[0].target;
  return dominates(next, block) && std::ranges::all_of(method_[next].preds, [&](BlockId pred) {
           return pred == home || dominates(next, pred);
         });
}

// A loop is what reaches a back edge without passing the block it leads to. For a loop with
// several entries this is approximate, and the depth only steers choices of cost.
void Cfg::find_loops() {
  order();
  if (has_loops_ || !has_cycles_) return;
  has_loops_ = true;
  for (const BlockId header : order_) {
    if (!is_loop_header(header)) continue;
    const auto enter = [&](BlockId block) {
      if (rank(block) < rank(header) || nodes_[block].last_loop == header) return;
      nodes_[block].last_loop = header;
      ++nodes_[block].loop_depth;
      worklist_.push_back(block);
    };
    enter(header);
    while (!worklist_.empty()) {
      const BlockId block = worklist_.back();
      worklist_.pop_back();
      for (const BlockId pred : method_[block].preds) enter(pred);
    }
  }
}

void count_uses(const Method& method, std::span<const BlockId> blocks,
                IdVector<InstId, uint32_t>& uses) {
  uses.assign(method.inst_limit(), 0);
  for (const BlockId block : blocks) {
    for (const InstId id : method.insts(block)) {
      for (const InstId operand : method.args(id)) ++uses[operand];
    }
  }
}

}  // namespace dexmill::ir
