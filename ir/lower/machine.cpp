#include "ir/lower/machine.h"

#include <algorithm>

namespace dexmill::ir {
namespace {

using enum Opcode;

bool fits_byte(int64_t literal) { return literal == int8_t(literal); }

void encode_binary(dex::Instruction& inst, const Devices& devices) {
  const int offset = inst.opcode - kAddInt;
  auto& [result, left, right, unused, unused_too] = inst.regs;
  if (inst.reg_count == 2) {
    inst.opcode = (fits_byte(inst.literal) ? kAddIntLit8 : kAddIntLit16) + offset;
    return;
  }
  if (std::max({result, left, right}) >= kLowRegisters) return;
  if (inst.opcode == kMulInt && devices.miscompile_two_address_multiply()) {
    return;
  }
  if (result == right && is_commutative(inst.opcode)) std::swap(left, right);
  if (result != left) return;
  left = std::exchange(right, 0);
  inst.reg_count = 2;
  inst.opcode = kAddInt2addr + offset;
}

}  // namespace

BlockId MachineCode::add_block(uint32_t position, BlockId source) {
  if (count_ == blocks_.size()) blocks_.emplace_back();
  const BlockId id(count_++);
  MachineBlock& block = blocks_[id];
  block.insts.clear();
  block.branches.clear();
  block.catches.clear();
  block.next = {};
  block.source = source;
  block.position = position;
  return id;
}

uint32_t operand_limit(const Inst& inst) {
  switch (inst.op) {
    case Op::kPhi:
    case Op::kMove: return kAllRegisters;
    case Op::kInstanceOf:
    case Op::kArrayLength:
    case Op::kNewArray:
    case Op::kFieldGet:
    case Op::kFieldPut:
    case Op::kUnary:
    case Op::kInvoke:
    case Op::kFilledNewArray: return kLowRegisters;
    case Op::kIf: return inst.arg_count == 2 ? kLowRegisters : kByteRegisters;
    case Op::kBinary:
      return inst.arg_count == 1 && !fits_byte(inst.literal) ? kLowRegisters : kByteRegisters;
    default: return kByteRegisters;
  }
}

uint32_t result_limit(const Inst& inst) {
  return takes_argument_list(inst) ? kByteRegisters : operand_limit(inst);
}

uint32_t argument_words(const Method& method, InstId call) {
  uint32_t words = 0;
  for (const InstId value : method.args(call)) words += width(method[value].kind);
  return words;
}

Opcode range_form(Opcode call) {
  const bool is_plain_invoke = dex::in_range(call, kInvokeVirtual, kInvokeInterface);
  return call + (is_plain_invoke ? kInvokeVirtualRange - kInvokeVirtual : 1);
}

bool result_avoids_operand(const Inst& inst, size_t operand, const Devices& devices) {
  switch (inst.opcode) {
    case kAgetWide: return operand == 0 && devices.clobber_array_in_wide_get();
    case kLongToInt: return devices.keep_high_bits_in_long_to_int();
    case kCmpLong: return devices.include_dalvik();
    default: return false;
  }
}

bool forbids_half_overlap(Opcode plain, const Devices& devices) {
  return devices.break_on_half_overlap() &&
         (dex::in_range(plain, kAddLong, kSubLong) || dex::in_range(plain, kAndLong, kXorLong));
}

Opcode shortest_const(Kind kind, int64_t bits, uint32_t reg) {
  if (kind == Kind::kWide) {
    if (bits == int16_t(bits)) return kConstWide16;
    if (uint64_t(bits) << 16 == 0) return kConstWideHigh16;
    return bits == int32_t(bits) ? kConstWide32 : kConstWide;
  }
  if (reg < kLowRegisters && bits >= -8 && bits < 8) return kConst4;
  if (bits == int16_t(bits)) return kConst16;
  return uint16_t(bits) == 0 ? kConstHigh16 : kConst;
}

Opcode shortest_move(Kind kind, uint32_t to, uint32_t from) {
  const int form = std::max(to, from) < kLowRegisters ? 0 : (to < kByteRegisters ? 1 : 2);
  return kMove + (3 * (int(kind) - 1) + form);
}

dex::Instruction encode(dex::Instruction inst, const Devices& devices) {
  const OpInfo& info = op_info(inst.opcode);
  switch (info.op) {
    case Op::kConst: inst.opcode = shortest_const(info.result, inst.literal, inst.regs[0]); break;
    case Op::kMove: inst.opcode = shortest_move(info.result, inst.regs[0], inst.regs[1]); break;
    case Op::kBinary: encode_binary(inst, devices); break;
    case Op::kIf:
      if (inst.reg_count == 1) inst.opcode = inst.opcode + (kIfEqz - kIfEq);
      break;
    case Op::kInvoke:
    case Op::kFilledNewArray:
      if (is_range_form(inst.opcode) && inst.reg_count <= kMaxListedWords &&
          inst.regs[0] + inst.reg_count <= kLowRegisters) {
        inst.opcode = info.plain;
        for (uint32_t word = 1; word < inst.reg_count; ++word)
          inst.regs[word] = inst.regs[0] + word;
      }
      break;
    default: break;
  }
  return inst;
}

}  // namespace dexmill::ir
