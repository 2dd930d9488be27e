// The second half of lifting: turns each block's instructions into SSA.
#include "ir/lift.h"

namespace dexmill::ir {
namespace {

// The table of registers by blocks is the only part of lifting that is not linear.
constexpr size_t kMaxRegisterTable = size_t{1} << 24;

}  // namespace

Status Lifter::lift(const dex::Code& code, std::span<const dex::LineEntry> lines,
                    bool lines_are_offsets) {
  code_ = &code;
  extents_.clear();
  unscanned_.clear();
  try {
    decode(lines, lines_are_offsets);
    mark_targets();
    pc_ = 0;
    const BlockId entry = add_block(0);
    if (!decoded_.empty() && !decoded_[0].is_target) {
      unscanned_.push_back(entry);
    } else {
      method_.add_edge(entry, block_at(0));
    }
    while (!unscanned_.empty()) {
      const BlockId block = unscanned_.back();
      unscanned_.pop_back();
      scan(block);
    }
    if (method_.block_limit() * code.registers > kMaxRegisterTable) {
      return Error::of(ErrorKind::kTooLarge, "{} blocks with {} registers exceed the budget",
                       method_.block_limit(), code.registers);
    }
    method_.entry_line = decoded_[0].line;
    values_.reset(code.registers);
    add_parameters();
    for (const BlockId block : cfg_.order()) translate(block);
    values_.complete_phis();
  } catch (const InvalidCode& invalid) {
    return Error::bad_input("at offset {:#x}: {}", pc_, invalid.reason);
  }
  if (method_.may_have(Op::kPhi)) {
    remove_copies(method_, cfg_.order(), Through::kPhis, origins_);
    infer_phi_kinds(method_, cfg_.order());
  }
  return {};
}

void Lifter::add_parameters() {
  pc_ = 0;
  if (code_->ins > code_->registers) throw InvalidCode{"it has more parameters than registers"};
  uint32_t reg = code_->registers - code_->ins;
  for (uint32_t index = 0; index < method_.parameter_count(); ++index) {
    const Kind kind = kind_of(method_.symbols().letter(method_.parameter_type(index)));
    const InstId param = method_.make({.op = Op::kParam, .kind = kind, .ref = index}, {});
    method_.append(Method::kEntry, param);
    values_.write(Method::kEntry, reg, param);
    reg += width(kind);
  }
  if (reg != code_->registers) throw InvalidCode{"its parameters do not match its signature"};
}

void Lifter::translate(BlockId block) {
  const Extent extent = extents_[block];
  values_.enter(block, cfg_);
  if (extent.incoming) values_.write(block, extent.incoming_register, extent.incoming);
  for (uint32_t index = extent.begin; index < extent.end; index = next_after(index)) {
    if (decoded_[index].code.opcode != Opcode::kNop) translate_instruction(block, index);
  }
  const InstId last = method_[block].last;
  if (!last || method_[last].op < Op::kGoto) method_.append(block, method_.make(Opcode::kGoto));
}

void Lifter::translate_instruction(BlockId block, uint32_t index) {
  const dex::Instruction& source = decoded_[index].code;
  const OpInfo& info = op_info(source.opcode);
  pc_ = decoded_[index].pc;
  Inst inst{.op = info.op, .opcode = info.plain, .kind = info.result, .line = decoded_[index].line};
  if (dex::info(source.opcode).ref != dex::RefKind::kNone) inst.ref = source.ref;
  operands_.clear();
  bool has_result = inst.kind != Kind::kVoid;
  uint32_t result_register = source.regs[0];
  if (inst.op == Op::kInvoke || inst.op == Op::kFilledNewArray) {
    read_arguments(block, source, inst);
    has_result = next_after(index) == index + 2;
    if (has_result) {
      const dex::Instruction& move = decoded_[index + 1].code;
      if (inst.kind != Kind(move.opcode - Opcode::kMoveResult + 1)) {
        throw InvalidCode{"its move-result is of the wrong kind"};
      }
      result_register = move.regs[0];
    }
  } else {
    read_operands(block, source, inst);
  }
  const InstId id = decoded_[index].lifted = method_.make(inst, operands_);
  method_.append(block, id);
  if (!has_result) return;
  if (inst.can_throw() && !method_[block].catches.empty()) {
    Extent& continuation = extents_[method_[block].succs[0].target];
    continuation.incoming = id;
    continuation.incoming_register = result_register;
  } else {
    values_.write(block, result_register, id);
  }
}

// Operands go in the order of evaluation: the object or array, the index, the value stored.
void Lifter::read_operands(BlockId block, const dex::Instruction& source, Inst& inst) {
  const auto read = [&](size_t slot, Kind kind = Kind::kNarrow) {
    operands_.push_back(values_.read(block, source.regs[slot], kind == Kind::kWide));
  };
  const OpInfo& info = op_info(source.opcode);
  switch (inst.op) {
    case Op::kConst: inst.literal = source.literal; break;
    case Op::kMove: read(1, inst.kind); break;
    case Op::kFillArrayData:
      inst.ref = method_.array_data.size();
      method_.array_data.push_back(dex::array_payload(*code_, source));
      [[fallthrough]];
    case Op::kMonitorEnter:
    case Op::kMonitorExit:
    case Op::kCheckCast:
    case Op::kSwitch:
    case Op::kThrow: read(0); break;
    case Op::kInstanceOf:
    case Op::kArrayLength:
    case Op::kNewArray:
    case Op::kFieldGet: read(1); break;
    case Op::kArrayGet:
    case Op::kArrayPut:
      read(1);
      read(2);
      if (inst.op == Op::kArrayPut) read(0, kind_of(access_of(inst.opcode)));
      break;
    case Op::kFieldPut: read(1); [[fallthrough]];
    case Op::kStaticPut: read(0, kind_of(access_of(inst.opcode))); break;
    case Op::kUnary: read(1, kind_of(info.left_type)); break;
    case Op::kCompare:
    case Op::kBinary:
      if (source.opcode >= Opcode::kAddIntLit16) {
        read(1);
        inst.literal = source.literal;
      } else {
        const size_t left = source.opcode >= Opcode::kAddInt2addr ? 0 : 1;
        read(left, kind_of(info.left_type));
        read(left + 1, kind_of(info.right_type));
      }
      break;
    case Op::kIf:
      read(0);
      if (source.opcode < Opcode::kIfEqz) read(1);
      break;
    case Op::kReturn:
      if (inst.opcode != Opcode::kReturnVoid) read(0, Kind(inst.opcode - Opcode::kReturnVoid));
      break;
    default: break;
  }
}

void Lifter::read_arguments(BlockId block, const dex::Instruction& source, Inst& inst) {
  const bool range = is_range_form(source.opcode);
  if (!range && source.reg_count > source.regs.size()) throw InvalidCode{"it has too many words"};
  uint32_t word = 0;
  const auto next_register = [&]() -> uint32_t {
    if (word == source.reg_count) throw InvalidCode{"it passes too few arguments"};
    return range ? source.regs[0] + word++ : source.regs[word++];
  };
  const auto read = [&](Kind kind) {
    const uint32_t reg = next_register();
    if (kind == Kind::kWide && next_register() != reg + 1) {
      throw InvalidCode{"it passes a wide argument in registers that are not adjacent"};
    }
    operands_.push_back(values_.read(block, reg, kind == Kind::kWide));
  };
  if (inst.op == Op::kFilledNewArray) {
    while (word < source.reg_count) read(Kind::kNarrow);
    return;
  }
  if (source.reg_count > code_->outs && source.reg_count > 5) {
    throw InvalidCode{"it passes more words than the method's outs_size"};
  }
  if (inst.opcode == Opcode::kInvokePolymorphic) inst.literal = source.proto.index;
  const std::string_view shorty = method_.symbols().text(method_.call_proto(inst).shorty);
  inst.kind = kind_of(shorty[0]);
  if (Method::has_receiver(inst)) read(Kind::kRef);
  for (const char letter : shorty.substr(1)) read(kind_of(letter));
  if (word != source.reg_count) throw InvalidCode{"it passes too many arguments"};
}

}  // namespace dexmill::ir
