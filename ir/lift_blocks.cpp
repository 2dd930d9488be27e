// The first half of lifting: decodes the code and finds its reachable blocks and their edges.
#include <algorithm>

#include "ir/lift.h"

namespace dexmill::ir {
namespace {

constexpr uint32_t kNoInstruction = UINT32_MAX;

bool is_move_result(Opcode opcode) {
  return dex::in_range(opcode, Opcode::kMoveResult, Opcode::kMoveResultObject);
}

}  // namespace

void Lifter::decode(std::span<const dex::LineEntry> lines, bool lines_are_offsets) {
  const std::span<const uint16_t> units = code_->units;
  decoded_.clear();
  index_at_.assign(units.size(), kNoInstruction);
  uint32_t line = dex::kNoLine;
  for (pc_ = 0; pc_ < units.size(); pc_ += dex::length_at(units, pc_)) {
    for (; !lines.empty() && lines[0].pc <= pc_; lines = lines.subspan(1)) line = lines[0].line;
    index_at_[pc_] = decoded_.size();
    decoded_.push_back({dex::decode(*code_, pc_), pc_, lines_are_offsets ? pc_ : line});
  }
}

uint32_t Lifter::index_at(uint32_t pc) const {
  if (pc >= index_at_.size() || index_at_[pc] == kNoInstruction) {
    throw InvalidCode{"it leads to no instruction"};
  }
  return index_at_[pc];
}

// ART rejects a bad target or register even in unreachable code, so all of it is looked at.
void Lifter::mark_targets() {
  for (const Decoded& each : decoded_) {
    pc_ = each.pc;
    const dex::Instruction& inst = each.code;
    if (*std::max_element(inst.regs.begin(), inst.regs.end()) >= code_->registers &&
        inst.reg_count > 0 && op_info(inst.opcode).op != Op::kInvoke &&
        op_info(inst.opcode).op != Op::kFilledNewArray) {
      throw InvalidCode{"it names a register outside the frame"};
    }
    const uint8_t flags = dex::info(inst.opcode).flags;
    if ((flags & dex::kBranches) != 0) {
      if (inst.target == pc_ && inst.opcode != Opcode::kGoto32) {
        throw InvalidCode{"it branches to itself"};
      }
      decoded_[index_at(inst.target)].is_target = true;
    } else if ((flags & dex::kSwitches) != 0) {
      const dex::SwitchPayload cases(*code_, pc_, inst);
      for (uint32_t i = 0; i < cases.size(); ++i) {
        if (i > 0 && cases.key(i) <= cases.key(i - 1)) throw InvalidCode{"its keys do not ascend"};
        decoded_[index_at(cases.target(i))].is_target = true;
      }
    }
  }
  for (const dex::Try& range : code_->tries) {
    pc_ = range.start;
    index_at(range.start);
    for (const dex::Catch& entry : range.catches) {
      Decoded& first = decoded_[index_at(entry.address)];
      first.is_target = true;
      if (first.code.opcode == Opcode::kMoveException) {
        decoded_[index_at(entry.address + 1)].is_target = true;
      }
    }
  }
}

BlockId Lifter::add_block(uint32_t begin) {
  extents_.push_back({begin, begin});
  return method_.add_block(begin);
}

BlockId Lifter::block_at(uint32_t index) {
  if (index >= decoded_.size()) throw InvalidCode{"control runs off the end"};
  if (!decoded_[index].block) {
    decoded_[index].block = add_block(index);
    unscanned_.push_back(decoded_[index].block);
  }
  return decoded_[index].block;
}

// A handler block holds at most the move-exception, so that ordinary branches can share the rest.
BlockId Lifter::handler_at(uint32_t index) {
  if (decoded_[index].handler) return decoded_[index].handler;
  const BlockId handler = decoded_[index].handler = add_block(index);
  method_[handler].is_handler = true;
  if (decoded_[index].code.opcode == Opcode::kMoveException) extents_[handler].end = ++index;
  method_.add_edge(handler, block_at(index));
  return handler;
}

const dex::Try* Lifter::try_at(uint32_t pc) const {
  const auto after = std::ranges::upper_bound(code_->tries, pc, {}, &dex::Try::start);
  return after != code_->tries.begin() && pc < after[-1].end ? &after[-1] : nullptr;
}

// A call and its move-result are one instruction.
uint32_t Lifter::next_after(uint32_t index) const {
  const Op op = op_info(decoded_[index].code.opcode).op;
  const uint32_t next = index + 1;
  const bool takes_result = (op == Op::kInvoke || op == Op::kFilledNewArray) &&
                            next < decoded_.size() && is_move_result(decoded_[next].code.opcode) &&
                            !decoded_[next].is_target;
  return takes_result ? next + 1 : next;
}

void Lifter::add_branch_edges(BlockId block, uint32_t index) {
  const dex::Instruction& inst = decoded_[index].code;
  const uint8_t flags = dex::info(inst.opcode).flags;
  if ((flags & dex::kStops) == 0) method_.add_edge(block, block_at(index + 1));
  if ((flags & dex::kBranches) != 0) method_.add_edge(block, block_at(index_at(inst.target)));
  if ((flags & dex::kSwitches) != 0) {
    const dex::SwitchPayload cases(*code_, pc_, inst);
    for (uint32_t i = 0; i < cases.size(); ++i) {
      method_.add_edge(block, block_at(index_at(cases.target(i))), cases.key(i));
    }
  }
}

void Lifter::scan(BlockId block) {
  bool has_thrower = false;
  uint32_t index = extents_[block].begin;
  do {
    const Opcode opcode = decoded_[index].code.opcode;
    pc_ = decoded_[index].pc;
    if (is_move_result(opcode)) throw InvalidCode{"a move-result follows no call"};
    if (opcode == Opcode::kMoveException) throw InvalidCode{"move-exception is not in a handler"};
    if (dex::is_payload(code_->units[pc_])) throw InvalidCode{"control runs into a payload"};
    const uint8_t flags = dex::info(opcode).flags;
    const dex::Try* covering = (flags & dex::kThrows) != 0 ? try_at(pc_) : nullptr;
    if (covering != nullptr && has_thrower) break;
    has_thrower |= (flags & dex::kThrows) != 0;
    const uint32_t next = extents_[block].end = next_after(index);
    if (covering != nullptr) {
      for (const dex::Catch& entry : covering->catches) {
        method_.add_catch(block, handler_at(index_at(entry.address)), entry.type);
      }
      if (opcode == Opcode::kThrow) return;
      // The result is written in a block of its own, where the handlers cannot see it.
      if (next < decoded_.size() && decoded_[next].is_target) {
        const BlockId continuation = add_block(next);
        method_[continuation].position = index;
        method_.add_edge(block, continuation);
        block = continuation;
      }
      index = next;
      break;
    }
    if ((flags & (dex::kStops | dex::kBranches | dex::kSwitches)) != 0) {
      return add_branch_edges(block, index);
    }
    index = next;
  } while (index < decoded_.size() && !decoded_[index].is_target);
  method_.add_edge(block, block_at(index));
}

}  // namespace dexmill::ir
