#include "ir/lower/tidy.h"

#include <algorithm>
#include <tuple>

namespace dexmill::ir {
namespace {

constexpr int kMaxTailLength = 16;

auto identity(const MachineInst& inst) {
  return std::tie(inst.code.opcode, inst.code.regs, inst.code.reg_count, inst.code.literal);
}

// These have no line, and demand of a register on all paths together what they did on each.
bool can_merge(const MachineInst& inst) {
  const Op op = op_info(inst.code.opcode).op;
  return op == Op::kConst || op == Op::kMove || op == Op::kUnary || op == Op::kCompare ||
         (op == Op::kBinary && !dex::can_throw(inst.code.opcode));
}

}  // namespace

std::span<const BlockId> Tidier::tidy(MachineCode& code, const Method& method,
                                      const LowerOptions& options) {
  code_ = &code;
  order_.assign(1, Method::kEntry);
  if (!code[Method::kEntry].next && code[Method::kEntry].catches.empty()) return order_;
  thread_jumps();
  if (options.merge_tails) {
    // Arrays that meet in one return could lose the interface that their elements share.
    if (!method.symbols().component(method.proto().result)) share_returns();
    for (int round = 0; round < kMaxTailLength && merge_tails(); ++round) thread_jumps();
  }
  // Among blocks of one position, the younger were split from the end of the older.
  std::sort(order_.begin() + 1, order_.end(), [&](BlockId left, BlockId right) {
    return std::pair(code[left].position, left) < std::pair(code[right].position, right);
  });
  if (options.reorder_blocks) chain_blocks();
  return order_;
}

BlockId Tidier::destination(BlockId block) {
  group_.clear();
  // A block stands for itself while it is being followed, which ends an empty loop.
  for (; !destination_[block]; block = (*code_)[block].next) {
    destination_[block] = block;
    if (!(*code_)[block].insts.empty()) break;
    group_.push_back(block);
  }
  for (const BlockId passed : group_) destination_[passed] = destination_[block];
  return destination_[block];
}

void Tidier::thread_jumps() {
  for (bool again = true; again;) {
    again = false;
    destination_.assign(code_->block_limit(), {});
    order_.assign(1, Method::kEntry);
    seen_.assign(code_->block_limit(), 0);
    seen_[Method::kEntry] = 1;
    const auto thread = [&](BlockId& target) {
      target = destination(target);
      if (std::exchange(seen_[target], 1) == 0) order_.push_back(target);
    };
    for (size_t index = 0; index < order_.size(); ++index) {
      MachineBlock& block = (*code_)[order_[index]];
      if (block.next) thread(block.next);
      for (Edge& edge : block.branches) thread(edge.target);
      for (CatchEdge& edge : block.catches) thread(edge.target);
      if (block.branches.empty()) continue;
      std::erase_if(block.branches, [&](const Edge& edge) { return edge.target == block.next; });
      if (!block.branches.empty()) continue;
      block.insts.pop_back();
      again |= block.insts.empty();
    }
  }
}

// Gives equal returns one block, so that branches can share it and the code before it can merge.
void Tidier::share_returns() {
  group_.clear();
  for (const BlockId id : order_) {
    if ((*code_)[id].next) continue;
    const MachineInst last = (*code_)[id].insts.back();
    if (op_info(last.code.opcode).op != Op::kReturn) continue;
    auto shared = std::ranges::find_if(group_, [&](BlockId other) {
      return identity((*code_)[other].insts[0]) == identity(last);
    });
    if (shared == group_.end()) {
      shared = group_.insert(shared, code_->add_block(0, {}));
      (*code_)[*shared].insts.push_back(last);
    }
    (*code_)[*shared].position = std::max((*code_)[*shared].position, (*code_)[id].position);
    (*code_)[id].insts.pop_back();
    (*code_)[id].next = *shared;
  }
  thread_jumps();
}

bool Tidier::merge_tails() {
  MachineCode& code = *code_;
  group_.clear();
  for (const BlockId id : order_) {
    const MachineBlock& block = code[id];
    if (block.next && block.branches.empty() && !block.insts.empty() &&
        can_merge(block.insts.back())) {
      group_.push_back(id);
    }
  }
  const auto tail = [&](BlockId id) {
    return std::tuple_cat(std::tuple(code[id].next), identity(code[id].insts.back()));
  };
  std::ranges::sort(group_, [&](BlockId left, BlockId right) {
    return std::pair(tail(left), left) < std::pair(tail(right), right);
  });
  const size_t blocks_before = code.block_limit();
  for (auto first = group_.begin(); first != group_.end();) {
    const auto end = std::find_if(first, group_.end(),
                                  [&](BlockId other) { return tail(other) != tail(*first); });
    if (end - first > 1) merge_last_instructions({first, end});
    first = end;
  }
  return code.block_limit() > blocks_before;
}

// The shared instruction goes after the block that is nearest to falling into their successor, so
// that the number of gotos does not rise.
void Tidier::merge_last_instructions(std::span<const BlockId> blocks) {
  MachineCode& code = *code_;
  const BlockId successor = code[blocks[0]].next;
  const BlockId host = std::ranges::max(blocks, {}, [&](BlockId id) {
    return std::pair(code[id].position <= code[successor].position, code[id].position);
  });
  const BlockId shared = code.add_block(code[host].position, {});
  code[shared].insts.push_back(code[host].insts.back());
  code[shared].next = successor;
  for (const BlockId id : blocks) {
    code[id].insts.pop_back();
    code[id].next = shared;
  }
}

// Keeps every fall-through that the order has, then moves up any run of blocks that is only jumped
// to, so that one of those jumps goes.
void Tidier::chain_blocks() {
  MachineCode& code = *code_;
  follower_.assign(code.block_limit(), {});
  other_end_.resize(code.block_limit());
  seen_.assign(code.block_limit(), 0);  // Whether a block follows another.
  group_.clear();
  for (const BlockId id : order_) {
    other_end_[id] = id;
    if (id == Method::kEntry || !only_returns(code[id])) group_.push_back(id);
  }
  const auto link = [&](BlockId from, BlockId to) {
    if (!to || follower_[from] || seen_[to] != 0 || other_end_[from] == to ||
        only_returns(code[to])) {
      return;
    }
    follower_[from] = to;
    seen_[to] = 1;
    const BlockId head = other_end_[from];
    const BlockId tail = other_end_[to];
    other_end_[head] = tail;
    other_end_[tail] = head;
  };
  const auto taken = [&](BlockId id) {
    const MachineBlock& block = code[id];
    const bool is_if = !block.branches.empty() && block.insts.back().code.opcode >= Opcode::kIfEq;
    return is_if ? block.branches[0].target : BlockId();
  };
  for (size_t index = 0; index + 1 < group_.size(); ++index) {
    const BlockId id = group_[index];
    const BlockId after = group_[index + 1];
    if (code[id].next == after || taken(id) == after) link(id, after);
  }
  for (const BlockId id : group_) {
    link(id, code[id].next);
    link(id, taken(id));
  }
  std::erase_if(order_,
                [&](BlockId id) { return id == Method::kEntry || !only_returns(code[id]); });
  auto out = order_.insert(order_.begin(), group_.size(), {});
  for (const BlockId head : group_) {
    if (seen_[head] != 0) continue;
    for (BlockId id = head; id; id = follower_[id]) *out++ = id;
  }
}

}  // namespace dexmill::ir
