// Making, changing and removing instructions.
#include "ir/method.h"

#include <algorithm>

namespace dexmill::ir {

void Method::reset(const dex::Symbols& symbols, dex::MethodId id, uint32_t access_flags) {
  symbols_ = &symbols;
  id_ = id;
  access_flags_ = access_flags;
  insts_.clear();
  replacement_.clear();
  pool_.clear();
  block_count_ = 0;
  ops_seen_ = 0;
  ++edge_version_;
  array_data.clear();
  entry_line = dex::kNoLine;
}

dex::TypeId Method::parameter_type(uint32_t index) const {
  if (is_static()) return proto().parameters[index];
  return index == 0 ? name().owner : proto().parameters[index - 1];
}

const dex::Proto& Method::call_proto(const Inst& call) const {
  switch (call.opcode) {
    case Opcode::kInvokePolymorphic: return symbols_->proto(dex::ProtoId(call.literal));
    case Opcode::kInvokeCustom:
      return symbols_->proto(symbols_->call_site_proto(dex::CallSiteId(call.ref)));
    default: return symbols_->proto(symbols_->method(call.callee()).proto);
  }
}

InstId Method::first_after_phis(BlockId block) const {
  InstId id = blocks_[block].first;
  while (insts_[id].op == Op::kPhi) id = insts_[id].next;
  return id;
}

InstId Method::thrower(BlockId block) const {
  const InstId last = blocks_[block].last;
  return insts_[last].op == Op::kThrow ? last : insts_[last].previous;
}

InstId Method::follow_replacements(InstId value) const {
  InstId last = value;
  while (replacement_[last]) last = replacement_[last];
  while (value != last) value = std::exchange(replacement_[value], last);
  return last;
}

InstId Method::make(const Inst& like, std::span<const InstId> operands) {
  const InstId id = insts_.add(like);
  Inst& inst = insts_[id];
  inst.block = {};
  inst.arg_count = operands.size();
  inst.first_arg = pool_.size();
  for (const InstId operand : operands) pool_.push_back(operand);
  replacement_.emplace_back();
  note(inst.op);
  return id;
}

InstId Method::make(Opcode opcode, std::initializer_list<InstId> operands) {
  const OpInfo& info = op_info(opcode);
  return make({.op = info.op, .opcode = opcode, .kind = info.result},
              {operands.begin(), operands.size()});
}

InstId Method::make_const(Kind kind, int64_t bits) {
  const InstId id = make(kind == Kind::kWide ? Opcode::kConstWide : Opcode::kConst);
  insts_[id].literal = bits;
  return id;
}

void Method::append(BlockId block, InstId id) {
  Block& into = blocks_[block];
  Inst& inst = insts_[id];
  inst.block = block;
  inst.previous = into.last;
  inst.next = {};
  (into.last ? insts_[into.last].next : into.first) = id;
  into.last = id;
}

void Method::insert_before(InstId position, InstId id) {
  Inst& after = insts_[position];
  Inst& inst = insts_[id];
  inst.block = after.block;
  inst.previous = after.previous;
  inst.next = position;
  (after.previous ? insts_[after.previous].next : blocks_[after.block].first) = id;
  after.previous = id;
}

InstId Method::add_phi(BlockId block, Kind kind) {
  const InstId phi = make({.op = Op::kPhi, .kind = kind}, {});
  // For a phi, `ref` is the room that its operands have in the pool.
  insts_[phi].ref = insts_[phi].arg_count = blocks_[block].preds.size();
  pool_.resize(pool_.size() + insts_[phi].arg_count, phi);
  if (blocks_[block].first) {
    insert_before(blocks_[block].first, phi);
  } else {
    append(block, phi);
  }
  return phi;
}

void Method::unlink(InstId id) {
  Inst& inst = insts_[id];
  Block& block = blocks_[inst.block];
  (inst.previous ? insts_[inst.previous].next : block.first) = inst.next;
  (inst.next ? insts_[inst.next].previous : block.last) = inst.previous;
  ++inst_version_;
}

void Method::set_arg(InstId id, size_t index, InstId value) {
  pool_[insts_[id].first_arg + index] = value;
  ++inst_version_;
}

void Method::set_args(InstId id, std::span<const InstId> operands) {
  Inst& inst = insts_[id];
  if (operands.size() > inst.arg_count) {
    inst.first_arg = pool_.size();
    pool_.resize(pool_.size() + operands.size());
  }
  inst.arg_count = operands.size();
  std::copy(operands.begin(), operands.end(), pool_.begin() + inst.first_arg);
  ++inst_version_;
}

void Method::release_catches_of(InstId id) {
  const Inst& inst = insts_[id];
  if (inst.can_throw() && !blocks_[inst.block].catches.empty()) drop_catches(inst.block);
}

void Method::rewrite(InstId id, Opcode opcode, std::initializer_list<InstId> operands) {
  if (!dex::can_throw(opcode)) release_catches_of(id);
  set_args(id, operands);
  Inst& inst = insts_[id];
  inst.op = op_info(opcode).op;
  inst.opcode = opcode;
  inst.kind = op_info(opcode).result;
  inst.ref = 0;
  inst.literal = 0;
  inst.flags &= kMergedCopies;
  note(inst.op);
}

void Method::move_below_phis(InstId id) {
  unlink(id);
  const InstId first = first_after_phis(insts_[id].block);
  insert_before(insts_[first].op == Op::kException ? insts_[first].next : first, id);
}

void Method::rewrite_as_const(InstId id, int64_t bits) {
  if (insts_[id].op == Op::kPhi) move_below_phis(id);
  rewrite(id, insts_[id].kind == Kind::kWide ? Opcode::kConstWide : Opcode::kConst, {});
  insts_[id].literal = bits;
}

void Method::rewrite_as_init_class(InstId id, dex::FieldId trigger) {
  const Access access = access_of(symbols_->letter(symbols_->field(trigger).type));
  rewrite(id, Opcode::kSget + int(access), {});
  insts_[id].op = Op::kInitClass;
  insts_[id].ref = trigger.index;
  note(Op::kInitClass);
}

void Method::remove(InstId id) {
  release_catches_of(id);
  unlink(id);
  insts_[id].op = Op::kRemoved;
}

void Method::forward_uses(InstId id, InstId value) {
  value = current(value);
  replacement_[id] = value;
  insts_[value].flags |= insts_[id].op == Op::kPhi ? insts_[id].flags : uint8_t{kMergedCopies};
  ++inst_version_;
}

void Method::replace_with(InstId id, InstId value) {
  forward_uses(id, value);
  remove(id);
}

}  // namespace dexmill::ir
