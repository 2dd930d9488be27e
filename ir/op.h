// The IR's operations. Each stands for a family of Dalvik opcodes, and an instruction also carries
// the family's plainest member: three addresses, no /range, no literal, no size suffix.
#pragma once

#include <cstdint>

#include "formats/dex/opcode.h"

namespace dexmill::ir {

using dex::Opcode;

enum class Op : uint8_t {
  kRemoved,
  kParam,
  kPhi,
  kConst,
  kMove,
  kException,
  kConstRef,  // A string, class, method handle or method type.
  kMonitorEnter,
  kMonitorExit,
  kCheckCast,
  kInstanceOf,
  kArrayLength,
  kNewInstance,
  kNewArray,
  kFilledNewArray,
  kFillArrayData,
  kCompare,
  kArrayGet,
  kArrayPut,
  kFieldGet,
  kFieldPut,
  kStaticGet,
  kStaticPut,
  kInitClass,  // A static read that is there only to run a class initializer.
  kInvoke,
  kUnary,
  kBinary,  // With one operand, the other is `literal`; `sub-int` is then literal - operand.
  kGoto,
  kIf,  // With one operand, it is compared with zero.
  kSwitch,
  kReturn,
  kThrow,
};

// What a value needs of a register. A narrow zero also serves as null.
enum class Kind : uint8_t { kVoid, kNarrow, kWide, kRef };

// From the first letter of a type descriptor.
constexpr Kind kind_of(char letter) {
  switch (letter) {
    case 'V': return Kind::kVoid;
    case 'J':
    case 'D': return Kind::kWide;
    case 'L':
    case '[': return Kind::kRef;
    default: return Kind::kNarrow;
  }
}
constexpr uint32_t width(Kind kind) { return kind == Kind::kWide ? 2 : 1; }

// The order in which the field and array opcodes come.
enum class Access : uint8_t { kWord, kWide, kObject, kBoolean, kByte, kChar, kShort };
constexpr int kAccesses = 7;
constexpr Access access_of(Opcode opcode) { return Access((opcode - Opcode::kAget) % kAccesses); }
Access access_of(char letter);
constexpr Kind kind_of(Access access) {
  return access == Access::kWide ? Kind::kWide
                                 : (access == Access::kObject ? Kind::kRef : Kind::kNarrow);
}

// The order in which the binary opcodes come.
enum class Arithmetic : uint8_t {
  kAdd,
  kSub,
  kMul,
  kDiv,
  kRem,
  kAnd,
  kOr,
  kXor,
  kShl,
  kShr,
  kUshr
};
Arithmetic arithmetic_of(Opcode binary);
bool is_commutative(Opcode binary);

// The order in which the `if` opcodes come. Each is next to its negation.
enum class Condition : uint8_t { kEq, kNe, kLt, kGe, kGt, kLe };
constexpr Condition condition_of(Opcode branch) { return Condition((branch - Opcode::kIfEq) % 6); }
constexpr Condition negated(Condition condition) { return Condition(int(condition) ^ 1); }
// The condition that holds with the operands exchanged.
Condition mirrored(Condition condition);
constexpr Opcode negated_branch(Opcode branch) {
  return Opcode::kIfEq + ((branch - Opcode::kIfEq) ^ 1);
}

inline bool is_range_form(Opcode opcode) {
  const dex::Format format = dex::info(opcode).format;
  return format == dex::Format::k3rc || format == dex::Format::k4rcc;
}

struct OpInfo {
  Op op = Op::kRemoved;  // For `nop` and `move-result`, which the IR does not have.
  Opcode plain = Opcode::kNop;
  Kind result = Kind::kVoid;  // That of a call depends on its signature.
  // For arithmetic, as descriptor letters.
  char result_type = 0;
  char left_type = 0;
  char right_type = 0;
};

extern const std::array<OpInfo, 256> kOpInfo;
inline const OpInfo& op_info(Opcode opcode) { return kOpInfo[uint8_t(opcode)]; }

}  // namespace dexmill::ir
