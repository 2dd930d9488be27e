#include "ir/device_check.h"

#include <algorithm>

#include "ir/lower/machine.h"

namespace dexmill::ir {
namespace {

using enum Opcode;

constexpr uint32_t kMaxSelfCalls = 4;

bool half_overlaps(uint32_t left, uint32_t right) { return left + 1 == right || right + 1 == left; }

const char* register_hazard(const dex::Instruction& inst, const Devices& devices) {
  const auto& regs = inst.regs;
  if (inst.opcode == kAgetWide && regs[0] == regs[1] && devices.clobber_array_in_wide_get()) {
    return "aget-wide would overwrite its array";
  }
  if (forbids_half_overlap(op_info(inst.opcode).plain, devices) &&
      (half_overlaps(regs[0], regs[1]) ||
       (inst.reg_count == 3 && half_overlaps(regs[0], regs[2])))) {
    return "a long result would overlap half an operand";
  }
  if (inst.opcode == kMulInt2addr && devices.miscompile_two_address_multiply()) {
    return "it would use mul-int/2addr";
  }
  if (inst.opcode == kLongToInt && regs[0] == regs[1] && devices.keep_high_bits_in_long_to_int()) {
    return "long-to-int would work in place";
  }
  const auto within = [&](uint32_t pair) { return regs[0] - pair < 2; };
  if (inst.opcode == kCmpLong && (within(regs[1]) || within(regs[2])) && devices.include_dalvik()) {
    return "cmp-long would overwrite an operand";
  }
  return nullptr;
}

// Only a jump leads to instruction `first`, and it is a long multiply or divide that feeds an add.
bool starts_with_multiply_add(std::span<const Lifter::Decoded> decoded, size_t first) {
  if (first == 0 || (dex::info(decoded[first - 1].code.opcode).flags & dex::kStops) == 0) {
    return false;
  }
  const auto skip_moves = [&](size_t index) {
    while (index < decoded.size() && op_info(decoded[index].code.opcode).op == Op::kMove) ++index;
    return index;
  };
  const auto is_in = [&](size_t index, Opcode from, Opcode to) {
    return index < decoded.size() &&
           dex::in_range(op_info(decoded[index].code.opcode).plain, from, to);
  };
  const size_t multiply = skip_moves(first);
  return is_in(multiply, kMulLong, kDivLong) && is_in(skip_moves(multiply + 1), kAddLong, kSubLong);
}

InstId through_moves(const Method& method, InstId value) {
  while (method[value].op == Op::kMove) value = method.arg(value, 0);
  return value;
}

bool calls(const Method& method, InstId call, std::string_view owner, std::string_view name) {
  if (method[call].opcode != kInvokeStatic) return false;
  const dex::MethodRef& callee = method.symbols().method(method[call].callee());
  return method.symbols().text(callee.name) == name &&
         method.symbols().descriptor(callee.owner) == owner;
}

// A double that was just converted goes into arithmetic, with no call to end the JIT's trace.
bool computes_with_fresh_double(const Method& method, InstId id) {
  constexpr int kLookBack = 100;  // No trace is longer.
  if (op_info(method[id].opcode).left_type != 'D' ||
      op_info(method[id].opcode).result_type != 'D') {
    return false;
  }
  return std::ranges::any_of(method.args(id), [&](InstId operand) {
    const InstId origin = through_moves(method, operand);
    const OpInfo& info = op_info(method[origin].opcode);
    if (info.op != Op::kUnary || info.left_type == 'D') return false;
    InstId before = id;
    for (int steps = 0; steps < kLookBack && before != origin; ++steps) {
      if (method[before].op == Op::kInvoke) return false;
      const Block& block = method[method[before].block];
      if (!method[before].previous && block.preds.size() != 1) break;
      before = method[before].previous ? method[before].previous : method[block.preds[0]].last;
    }
    return true;
  });
}

const char* value_hazard(const Method& method, InstId id, const Devices& devices) {
  const Inst& inst = method[id];
  if (inst.opcode == kInvokeDirect && devices.lose_moved_new_string() &&
      method[method.arg(id, 0)].op != Op::kNewInstance &&
      method.symbols().descriptor(method.symbols().method(inst.callee()).owner) ==
          "Ljava/lang/String;") {
    return "a new String would be moved before its constructor";
  }
  if (inst.op == Op::kIf && devices.need_branch_next_to_compare()) {
    const InstId tested = method.arg(id, 0);
    if (method[tested].op == Op::kCompare && method[tested].block == inst.block) {
      for (InstId between = tested; between != id; between = method[between].next) {
        if (method.is_const(between)) return "a constant would part a compare from its branch";
      }
    }
  }
  if (devices.include_dalvik() && computes_with_fresh_double(method, id)) {
    return "a converted double would go straight into arithmetic";
  }
  if ((inst.op == Op::kArrayGet || inst.op == Op::kArrayPut) && devices.reject_null_array() &&
      method.is_const(through_moves(method, method.arg(id, 0)))) {
    return "it would access a literal null array";
  }
  return nullptr;
}

bool is_forwarding_constructor(const Method& method) {
  return method.is_constructor() && method.symbols().text(method.proto().shorty) == "VDDL";
}

}  // namespace

const char* find_device_hazard(const dex::Code& code, std::span<const Lifter::Decoded> decoded,
                               const Method& method, Cfg& cfg, const Devices& devices) {
  if (devices.min_sdk > 28) return nullptr;
  for (size_t index = 0; index < decoded.size(); ++index) {
    if (const char* hazard = register_hazard(decoded[index].code, devices)) return hazard;
    if (devices.hang_on_long_multiply_add() && starts_with_multiply_add(decoded, index)) {
      return "a block would start with a long multiply and add";
    }
  }
  uint32_t self_calls = 0;
  for (const BlockId block : cfg.order()) {
    for (const InstId id : method.insts(block)) {
      if (const char* hazard = value_hazard(method, id, devices)) return hazard;
      if (dex::info(method[id].opcode).ref == dex::RefKind::kMethod &&
          method[id].callee() == method.id()) {
        ++self_calls;
      }
    }
  }
  if (self_calls > kMaxSelfCalls && code.tries.empty() && devices.inline_recursion_forever()) {
    return "it would call itself many times without a try";
  }
  if (code.registers == code.ins && devices.crash_on_forwarding_constructor() &&
      is_forwarding_constructor(method)) {
    return "a forwarding constructor would have no spare register";
  }
  return nullptr;
}

bool is_device_workaround(const Method& method, InstId call, const Devices& devices) {
  return (devices.include_dalvik() && calls(method, call, "Ljava/lang/Double;", "isNaN")) ||
         (devices.hang_on_long_multiply_add() && calls(method, call, "Ljava/lang/Long;", "signum"));
}

}  // namespace dexmill::ir
