// Emits instructions, bringing each operand within reach of its field.
#include <algorithm>

#include "ir/lower/emitter.h"

namespace dexmill::ir {

bool Emitter::emit(const Devices& devices, MachineCode& code) {
  devices_ = devices;
  code_ = &code;
  tracked_ = std::min(assignment_.registers(), kTracked);
  // An eviction changes code that is already out, but one round finds nearly all that are needed.
  do {
    state_ = State::kClean;
    emit_blocks();
  } while (state_ == State::kEvicted);
  code.registers = assignment_.registers();
  return state_ == State::kClean;
}

void Emitter::emit_blocks() {
  code_->clear();
  for (size_t index = 0; index < method_.block_limit(); ++index) {
    // Leaves room before and after each block for those on its edges.
    code_->add_block(4 * method_[BlockId(index)].position + 1, BlockId(index));
  }
  held_on_entry_.assign(method_.block_limit() * tracked_, {});
  has_entry_state_.assign(method_.block_limit(), 0);
  edge_block_.assign(method_.block_limit(), {});
  renamed_.assign(assignment_.registers() + 1, 0);
  std::fill(renamed_.begin() + assignment_.first_parameter(), renamed_.end(), 1);
  for (const BlockId block : cfg_.order()) {
    if (state_ != State::kFailed) emit_block(block);
  }
}

void Emitter::emit_block(BlockId block) {
  block_ = block;
  std::copy_n(&held_on_entry_[block.index * tracked_], tracked_, held_.begin());
  InstId id = method_.first_after_phis(block);
  if (block == Method::kEntry) {
    copies_.clear();
    for (; method_[id].op == Op::kParam; id = method_[id].next) {
      note_write(assignment_.arrives_in(id), id);
      copies_.push_back({assignment_.of(id), assignment_.arrives_in(id), id});
    }
    inst_ = id;
    emit_copies(0);
  }
  for (; id; id = method_[id].next) emit_inst(id);
  (*code_)[block].catches = method_[block].catches;
  emit_edges(block);
}

void Emitter::emit_inst(InstId id) {
  const Inst& inst = method_[id];
  inst_ = id;
  position_ = live_.read_position(id);
  claimed_.clear();
  switch (inst.op) {
    case Op::kGoto: return;
    case Op::kSwitch:
      if (method_[block_].succs.size() == 1) return;
      return emit_operation(id);
    case Op::kConst:
      if (assignment_.of(id) != kNoRegister && !holds(assignment_.of(id), id)) {
        load_const(assignment_.of(id), id);
      }
      return;
    case Op::kMove: return load(assignment_.of(id), method_.arg(id, 0));
    case Op::kCheckCast: return emit_cast(id);
    case Op::kInvoke:
    case Op::kFilledNewArray: return emit_call(id);
    default: return emit_operation(id);
  }
}

void Emitter::emit_operation(InstId id) {
  const Inst& inst = method_[id];
  const std::span<const InstId> args = method_.args(id);
  const bool has_result = inst.kind != Kind::kVoid;
  const bool stores = inst.op == Op::kArrayPut || inst.op == Op::kFieldPut;
  const uint32_t home = has_result ? assignment_.of(id) : kNoRegister;
  if (has_result && result_avoids_operand(inst, 0, devices_))
    claimed_.emplace_back(home, words(id));
  dex::Instruction out{.opcode = inst.opcode, .ref = inst.ref, .literal = inst.literal};
  out.reg_count = args.size() + (has_result ? 1 : 0);
  for (size_t index = 0; index < args.size(); ++index) {
    // A store names its value first.
    const size_t slot = stores ? (index + 1) % args.size() : index + (has_result ? 1 : 0);
    const bool two_address = inst.op == Op::kBinary && (index == 0 || is_commutative(inst.opcode));
    out.regs[slot] = operand(args[index], operand_limit(inst), two_address ? home : kNoRegister);
  }
  if (has_result) out.regs[0] = result(id);
  add(out, id);
  if (has_result) finish_result(id, out.regs[0]);
}

// A check-cast retypes its own register, so a copy comes first, in a register that holds nothing
// that a handler needs.
void Emitter::emit_cast(InstId id) {
  const InstId value = method_.arg(id, 0);
  uint32_t reg = assignment_.of(id);
  bool usable = reg < kByteRegisters;
  if (usable && reg != assignment_.of(value) && !method_[block_].catches.empty()) {
    assignment_.occupancy().find_free(position_, free_);
    usable = free_.has(reg);
  }
  if (!usable) reg = scavenge(position_, 1, kByteRegisters, kNoRegister);
  load(reg, value);
  add({.opcode = Opcode::kCheckCast,
       .reg_count = 1,
       .regs = {uint16_t(reg)},
       .ref = method_[id].ref},
      id);
  finish_result(id, reg);
}

void Emitter::emit_call(InstId id) {
  const Inst& inst = method_[id];
  dex::Instruction call{.opcode = inst.opcode, .ref = inst.ref};
  if (inst.opcode == Opcode::kInvokePolymorphic) call.proto = dex::ProtoId(inst.literal);
  pass_arguments(id, call);
  add(call, id);
  if (inst.kind == Kind::kVoid || live_.uses(id).empty()) return;
  const uint32_t reg = result(id);
  add({.opcode = Opcode::kMoveResult + (int(inst.kind) - 1),
       .reg_count = 1,
       .regs = {uint16_t(reg)}},
      id);
  finish_result(id, reg);
}

void Emitter::pass_arguments(InstId id, dex::Instruction& call) {
  const std::span<const InstId> args = method_.args(id);
  const uint32_t length = call.reg_count = argument_words(method_, id);
  if (length == 0) return;
  uint32_t base = assignment_.of(args[0]);
  if (length > kMaxListedWords) {
    uint32_t slot = base = assignment_.window(id);
    claimed_.emplace_back(base, length);
    for (const InstId value : args) load(std::exchange(slot, slot + words(value)), value);
  } else {
    uint32_t slot = base;
    const bool in_a_row =
        base != kNoRegister && std::ranges::all_of(args, [&](InstId value) {
          return assignment_.of(value) == std::exchange(slot, slot + words(value));
        });
    if (!in_a_row) {
      size_t word = 0;
      for (const InstId value : args) {
        const uint32_t reg = call.regs[word++] = operand(value, kLowRegisters);
        if (words(value) == 2) call.regs[word++] = reg + 1;
      }
      return;
    }
  }
  call.opcode = range_form(call.opcode);
  call.regs[0] = base;
}

uint32_t Emitter::operand(InstId value, uint32_t limit, uint32_t preferred) {
  uint32_t reg = assignment_.of(value);
  if (reg != kNoRegister && reg + words(value) <= limit) return reg;
  reg = find_holder(value, limit);
  if (reg == kNoRegister) {
    reg = scavenge(position_, words(value), limit, preferred);
    load(reg, value);
  }
  claimed_.emplace_back(reg, words(value));
  return reg;
}

uint32_t Emitter::result(InstId id) {
  const uint32_t home = assignment_.of(id);
  const uint32_t limit = result_limit(method_[id]);
  if (home + words(id) <= limit) return home;
  if (!result_avoids_operand(method_[id], 0, devices_)) claimed_.clear();
  return scavenge(position_ + 1, words(id), limit, kNoRegister);
}

void Emitter::finish_result(InstId id, uint32_t reg) {
  note_write(reg, id);
  if (reg != assignment_.of(id) && !live_.uses(id).empty()) move(assignment_.of(id), reg, id);
}

// Finds registers that are free at a position and that this instruction has not claimed. It spares
// a copy that may be wanted again, if it can.
uint32_t Emitter::scavenge(uint32_t position, uint32_t words, uint32_t limit, uint32_t preferred) {
  const auto is_wanted = [&](uint32_t reg) {
    const InstId value = reg < tracked_ ? held_[reg] : InstId();
    if (!value || assignment_.of(value) < kLowRegisters || live_.uses(value).empty()) return false;
    const InstId last_user = live_.uses(value).back().user;
    return method_[last_user].op != Op::kPhi && live_.read_position(last_user) >= position;
  };
  while (true) {
    assignment_.occupancy().find_free(position, free_);
    for (const auto& [reg, count] : claimed_) free_.erase(reg, count);
    if (preferred < kLowRegisters && free_.has(preferred, words)) return preferred;
    const uint32_t first = free_.find(words, 0, limit);
    for (uint32_t reg = first; reg < kLowRegisters; reg = free_.find(words, reg + 1, limit)) {
      if (!is_wanted(reg) && !is_wanted(reg + words - 1)) return reg;
    }
    if (first != kNoRegister) return first;
    if (state_ == State::kFailed || !assignment_.evict(position, limit, inst_)) break;
    state_ = State::kEvicted;
  }
  state_ = State::kFailed;
  return 0;
}

void Emitter::compact(MachineCode& code) {
  uint32_t used = 0;
  for (uint32_t& name : renamed_) used += std::exchange(name, used);
  code.registers = renamed_.back();
  for (MachineBlock& block : code.blocks()) {
    for (MachineInst& inst : block.insts) {
      const size_t count = is_range_form(inst.code.opcode) ? 1 : inst.code.reg_count;
      for (uint16_t& reg : std::span(inst.code.regs).first(count)) reg = renamed_[reg];
    }
  }
}

}  // namespace dexmill::ir
