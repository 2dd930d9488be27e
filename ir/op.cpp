#include "ir/op.h"

#include <string_view>

namespace dexmill::ir {
namespace {

using enum Opcode;
using Table = std::array<OpInfo, 256>;

constexpr void add_one(Table& table, Opcode opcode, Op op, Kind result = Kind::kVoid) {
  table[uint8_t(opcode)] = {op, opcode, result};
}

constexpr void add_variants(Table& table, Opcode first, Opcode last, Opcode plain) {
  for (Opcode opcode = first; opcode <= last; opcode = opcode + 1) {
    table[uint8_t(opcode)] = table[uint8_t(plain)];
  }
}

constexpr void add_arithmetic(Table& table) {
  const auto add = [&](Opcode opcode, Op op, char result, char left, char right) {
    table[uint8_t(opcode)] = {op, opcode, kind_of(result), result, left, right};
  };
  constexpr std::string_view kCompared = "FFDDJ";
  for (int i = 0; i < 5; ++i) add(kCmplFloat + i, Op::kCompare, 'B', kCompared[i], kCompared[i]);
  constexpr std::string_view kFrom = "IIJJFDIIIJJJFFFDDDIII";
  constexpr std::string_view kTo = "IIJJFDJFDIFDIJDIJFBCS";
  for (int i = 0; i < int(kFrom.size()); ++i) add(kNegInt + i, Op::kUnary, kTo[i], kFrom[i], 0);
  constexpr std::string_view kLeft = "IIIIIIIIIIIJJJJJJJJJJJFFFFFDDDDD";
  constexpr std::string_view kRight = "IIIIIIIIIIIJJJJJJJJIIIFFFFFDDDDD";
  for (int i = 0; i < int(kLeft.size()); ++i) {
    add(kAddInt + i, Op::kBinary, kLeft[i], kLeft[i], kRight[i]);
    add_variants(table, kAddInt2addr + i, kAddInt2addr + i, kAddInt + i);
    if (i < 8) add_variants(table, kAddIntLit16 + i, kAddIntLit16 + i, kAddInt + i);
    if (i < 11) add_variants(table, kAddIntLit8 + i, kAddIntLit8 + i, kAddInt + i);
  }
}

constexpr void add_accesses_and_calls(Table& table) {
  for (int i = 0; i < kAccesses; ++i) {
    const Kind loaded = kind_of(Access(i));
    add_one(table, kAget + i, Op::kArrayGet, loaded);
    add_one(table, kAput + i, Op::kArrayPut);
    add_one(table, kIget + i, Op::kFieldGet, loaded);
    add_one(table, kIput + i, Op::kFieldPut);
    add_one(table, kSget + i, Op::kStaticGet, loaded);
    add_one(table, kSput + i, Op::kStaticPut);
  }
  for (int i = 0; i < 5; ++i) {
    add_one(table, kInvokeVirtual + i, Op::kInvoke);
    add_variants(table, kInvokeVirtualRange + i, kInvokeVirtualRange + i, kInvokeVirtual + i);
  }
  for (const Opcode call : {kInvokePolymorphic, kInvokeCustom}) {
    add_one(table, call, Op::kInvoke);
    add_variants(table, call, call + 1, call);
  }
}

constexpr Table make_table() {
  Table table{};
  for (int i = 0; i < 3; ++i) {
    const Opcode move = kMove + 3 * i;
    add_one(table, move, Op::kMove, Kind(i + 1));
    add_variants(table, move, move + 2, move);
  }
  add_one(table, kMoveException, Op::kException, Kind::kRef);
  for (int i = 0; i < 4; ++i) add_one(table, kReturnVoid + i, Op::kReturn);
  add_one(table, kConst, Op::kConst, Kind::kNarrow);
  add_variants(table, kConst4, kConstHigh16, kConst);
  add_one(table, kConstWide, Op::kConst, Kind::kWide);
  add_variants(table, kConstWide16, kConstWideHigh16, kConstWide);
  for (const Opcode opcode : {kConstString, kConstClass, kConstMethodHandle, kConstMethodType}) {
    add_one(table, opcode, Op::kConstRef, Kind::kRef);
  }
  add_variants(table, kConstString, kConstStringJumbo, kConstString);
  add_one(table, kMonitorEnter, Op::kMonitorEnter);
  add_one(table, kMonitorExit, Op::kMonitorExit);
  add_one(table, kCheckCast, Op::kCheckCast, Kind::kRef);
  add_one(table, kInstanceOf, Op::kInstanceOf, Kind::kNarrow);
  add_one(table, kArrayLength, Op::kArrayLength, Kind::kNarrow);
  add_one(table, kNewInstance, Op::kNewInstance, Kind::kRef);
  add_one(table, kNewArray, Op::kNewArray, Kind::kRef);
  add_one(table, kFilledNewArray, Op::kFilledNewArray, Kind::kRef);
  add_variants(table, kFilledNewArray, kFilledNewArrayRange, kFilledNewArray);
  add_one(table, kFillArrayData, Op::kFillArrayData);
  add_one(table, kThrow, Op::kThrow);
  add_one(table, kGoto, Op::kGoto);
  add_variants(table, kGoto, kGoto32, kGoto);
  add_one(table, kPackedSwitch, Op::kSwitch);
  add_variants(table, kPackedSwitch, kSparseSwitch, kPackedSwitch);
  for (int i = 0; i < 6; ++i) {
    add_one(table, kIfEq + i, Op::kIf);
    add_variants(table, kIfEqz + i, kIfEqz + i, kIfEq + i);
  }
  add_arithmetic(table);
  add_accesses_and_calls(table);
  return table;
}

}  // namespace

constexpr Table kOpInfo = make_table();

Access access_of(char letter) {
  switch (letter) {
    case 'Z': return Access::kBoolean;
    case 'B': return Access::kByte;
    case 'C': return Access::kChar;
    case 'S': return Access::kShort;
    case 'J':
    case 'D': return Access::kWide;
    case 'L':
    case '[': return Access::kObject;
    default: return Access::kWord;
  }
}

Arithmetic arithmetic_of(Opcode binary) {
  return Arithmetic(binary < kAddFloat ? (binary - kAddInt) % 11 : (binary - kAddFloat) % 5);
}

bool is_commutative(Opcode binary) {
  // With two NaN operands, the bits of a floating-point result depend on their order.
  if (binary >= kAddFloat) return false;
  const Arithmetic operation = arithmetic_of(binary);
  return operation == Arithmetic::kAdd || operation == Arithmetic::kMul ||
         (operation >= Arithmetic::kAnd && operation <= Arithmetic::kXor);
}

Condition mirrored(Condition condition) {
  using enum Condition;
  constexpr std::array kMirror = {kEq, kNe, kGt, kLe, kLt, kGe};
  return kMirror[size_t(condition)];
}

}  // namespace dexmill::ir
