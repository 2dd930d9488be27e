// Changes to a method's control flow, which keep predecessors and phis in step with the edges.
#include <algorithm>

#include "ir/method.h"
#include "support/check.h"

namespace dexmill::ir {

BlockId Method::add_block(uint32_t position) {
  if (block_count_ == blocks_.size()) blocks_.emplace_back();
  const BlockId id(block_count_++);
  Block& block = blocks_[id];
  block.first = block.last = {};
  block.position = position;
  block.is_handler = false;
  block.preds.clear();
  block.succs.clear();
  block.catches.clear();
  ++edge_version_;
  return id;
}

size_t Method::pred_index(BlockId block, BlockId pred) const {
  const std::vector<BlockId>& preds = blocks_[block].preds;
  return std::find(preds.begin(), preds.end(), pred) - preds.begin();
}

bool Method::has_edge(BlockId from, BlockId to) const {
  // Search the shorter side: a switch has many edges out, a handler many in.
  const Block& source = blocks_[from];
  if (blocks_[to].preds.size() < source.succs.size() + source.catches.size()) {
    return pred_index(to, from) < blocks_[to].preds.size();
  }
  const auto leads_there = [to](const auto& edge) { return edge.target == to; };
  return std::ranges::any_of(source.succs, leads_there) ||
         std::ranges::any_of(source.catches, leads_there);
}

bool Method::passes_same_values(BlockId pred, BlockId other, BlockId to) const {
  for (const InstId phi : phis(to)) {
    if (arg(phi, pred_index(to, pred)) != arg(phi, pred_index(to, other))) return false;
  }
  return true;
}

void Method::add_pred(BlockId block, BlockId pred) {
  blocks_[block].preds.push_back(pred);
  for (const InstId id : phis(block)) {
    Inst& phi = insts_[id];
    if (phi.arg_count == phi.ref) {
      const size_t moved_to = pool_.size();
      phi.ref = 2 * phi.ref + 1;
      pool_.resize(moved_to + phi.ref);
      std::copy_n(pool_.begin() + phi.first_arg, phi.arg_count, pool_.begin() + moved_to);
      phi.first_arg = moved_to;
    }
    pool_[phi.first_arg + phi.arg_count++] = id;
  }
}

void Method::drop_pred(BlockId block, BlockId pred) {
  std::vector<BlockId>& preds = blocks_[block].preds;
  const size_t index = pred_index(block, pred);
  if (index == preds.size()) return;
  preds[index] = preds.back();
  preds.pop_back();
  for (const InstId id : phis(block)) {
    Inst& phi = insts_[id];
    pool_[phi.first_arg + index] = pool_[phi.first_arg + --phi.arg_count];
  }
  ++edge_version_;
}

void Method::add_edge(BlockId from, BlockId to, int32_t key) {
  if (!has_edge(from, to)) add_pred(to, from);
  blocks_[from].succs.push_back({to, key});
  ++edge_version_;
}

void Method::add_catch(BlockId from, BlockId handler, dex::TypeId type) {
  if (!has_edge(from, handler)) add_pred(handler, from);
  blocks_[from].catches.push_back({handler, type});
  ++edge_version_;
}

void Method::keep_only_edge(BlockId from, BlockId to) {
  for (const Edge& edge : blocks_[from].succs) {
    if (edge.target != to) drop_pred(edge.target, from);
  }
  blocks_[from].succs.assign(1, {to});
  rewrite(blocks_[from].last, Opcode::kGoto, {});
  ++edge_version_;
}

void Method::keep_cases(BlockId from, const std::vector<bool>& keep) {
  std::vector<Edge>& succs = blocks_[from].succs;
  dropped_.clear();
  size_t kept = 0;
  for (size_t index = 0; index < succs.size(); ++index) {
    if (keep[index]) {
      succs[kept++] = succs[index];
    } else {
      dropped_.push_back(succs[index].target);
    }
  }
  succs.resize(kept);
  for (const BlockId target : dropped_) {
    if (std::ranges::find(succs, target, &Edge::target) == succs.end()) drop_pred(target, from);
  }
  ++edge_version_;
}

void Method::drop_catches(BlockId from) {
  for (const CatchEdge& edge : blocks_[from].catches) drop_pred(edge.target, from);
  blocks_[from].catches.clear();
}

void Method::redirect(BlockId from, BlockId old_target, BlockId target, BlockId like) {
  if (!has_edge(from, target)) {
    add_pred(target, from);
    if (insts_[blocks_[target].first].op == Op::kPhi) {
      const size_t model = pred_index(target, like);
      for (const InstId phi : phis(target)) {
        InstId value = arg(phi, model);
        if (insts_[value].op == Op::kPhi && insts_[value].block == old_target) {
          value = arg(value, pred_index(old_target, from));
        }
        set_arg(phi, blocks_[target].preds.size() - 1, value);
      }
    }
  }
  const auto retarget = [&](auto& edges) {
    for (auto& edge : edges) {
      if (edge.target == old_target) edge.target = target;
    }
  };
  retarget(blocks_[from].succs);
  retarget(blocks_[from].catches);
  drop_pred(old_target, from);
}

BlockId Method::split_edge(BlockId from, BlockId to) {
  const BlockId middle = add_block(blocks_[from].position);
  append(middle, make(Opcode::kGoto));
  blocks_[to].preds[pred_index(to, from)] = middle;
  blocks_[middle].preds.push_back(from);
  blocks_[middle].succs.push_back({to});
  for (Edge& edge : blocks_[from].succs) {
    if (edge.target == to) edge.target = middle;
  }
  return middle;
}

// Makes the edges that leave `from` leave `to`, which has none.
void Method::take_edges(BlockId from, BlockId to) {
  blocks_[to].succs.swap(blocks_[from].succs);
  blocks_[to].catches.swap(blocks_[from].catches);
  const auto rename = [&](const auto& edges) {
    for (const auto& edge : edges) std::ranges::replace(blocks_[edge.target].preds, from, to);
  };
  rename(blocks_[to].succs);
  rename(blocks_[to].catches);
  ++edge_version_;
}

BlockId Method::split_before(InstId first) {
  const BlockId head = insts_[first].block;
  const BlockId tail = add_block(blocks_[head].position);
  while (first) {
    const InstId next = insts_[first].next;
    unlink(first);
    append(tail, first);
    first = next;
  }
  take_edges(head, tail);
  return tail;
}

void Method::merge_with_successor(BlockId block) {
  DEXMILL_CHECK(blocks_[block].succs.size() == 1 && blocks_[block].catches.empty());
  const BlockId successor = blocks_[block].succs[0].target;
  remove(blocks_[block].last);
  blocks_[block].succs.clear();
  blocks_[successor].preds.clear();
  for (const InstId id : insts(successor)) append(block, id);
  blocks_[successor].first = blocks_[successor].last = {};
  take_edges(successor, block);
}

void Method::truncate(InstId first) {
  const BlockId block = insts_[first].block;
  for (const Edge& edge : blocks_[block].succs) drop_pred(edge.target, block);
  blocks_[block].succs.clear();
  while (first) {
    const InstId next = insts_[first].next;
    remove(first);
    first = next;
  }
  ++edge_version_;
}

}  // namespace dexmill::ir
