#include "passes/local/interval.h"

#include <bit>

#include "passes/local/fold.h"

namespace dexmill::passes {
namespace {

using enum dex::Opcode;
using ir::Condition;

// Bounds that pass those of an int mean that the result may have wrapped to anything.
Interval unless_wrapped(int64_t low, int64_t high) {
  const Interval any = Interval::any(ir::Kind::kNarrow);
  return Interval{low, high}.within(any) ? Interval{low, high} : any;
}

Interval evaluate_int(dex::Opcode opcode, const Interval& left, const Interval& right) {
  const Interval any = Interval::any(ir::Kind::kNarrow);
  const auto distance = int(right.low & 31);
  switch (opcode) {
    case kAddInt: return unless_wrapped(left.low + right.low, left.high + right.high);
    case kSubInt: return unless_wrapped(left.low - right.high, left.high - right.low);
    case kMulInt: return left.is_zero() || right.is_zero() ? Interval::exactly(0) : any;
    case kAndInt:
      if (left.low < 0 && right.low < 0) return any;
      return {0,
              std::min(left.low < 0 ? any.high : left.high, right.low < 0 ? any.high : right.high)};
    case kOrInt:
    case kXorInt:
      if (left.low < 0 || right.low < 0) return any;
      return {0, int64_t(std::bit_ceil(uint64_t(left.high | right.high) + 1)) - 1};
    case kRemInt:
      if (right.low <= 0) return any;
      return {left.low < 0 ? 1 - right.high : 0, right.high - 1};
    case kUshrInt:
      if (!right.is_constant() || distance == 0) return any;
      return {0, int64_t{UINT32_MAX >> distance}};
    case kShrInt:
      return right.is_constant() ? Interval{left.low >> distance, left.high >> distance} : any;
    default: return any;
  }
}

}  // namespace

Interval Interval::of_load(ir::Access access) {
  switch (access) {
    case ir::Access::kBoolean: return {0, UINT8_MAX};
    case ir::Access::kByte: return {INT8_MIN, INT8_MAX};
    case ir::Access::kChar: return {0, UINT16_MAX};
    case ir::Access::kShort: return {INT16_MIN, INT16_MAX};
    default: return any(ir::kind_of(access));
  }
}

Interval Interval::given(Condition condition, const Interval& other) const {
  if (is_empty() || other.is_empty()) return {};
  Interval result = *this;
  switch (condition) {
    case Condition::kEq:
      result = {std::max(low, other.low), std::min(high, other.high),
                skips_zero || other.skips_zero};
      break;
    case Condition::kNe:
      if (!other.is_constant()) break;
      result.skips_zero |= other.low == 0;
      if (low == other.low) ++result.low;
      if (high == other.low) --result.high;
      break;
    case Condition::kLt: result.high = std::min(high, other.high - 1); break;
    case Condition::kLe: result.high = std::min(high, other.high); break;
    case Condition::kGt: result.low = std::max(low, other.low + 1); break;
    case Condition::kGe: result.low = std::max(low, other.low); break;
  }
  if (result.skips_zero && result.low == 0) ++result.low;
  if (result.skips_zero && result.high == 0) --result.high;
  return result.is_empty() ? Interval{} : result;
}

Interval evaluate(dex::Opcode opcode, const Interval& left, const Interval& right) {
  const ir::OpInfo& info = ir::op_info(opcode);
  if (left.is_empty() || right.is_empty()) return {};
  if (left.is_constant() && right.is_constant()) {
    if (const std::optional<int64_t> bits = fold(opcode, left.low, right.low)) {
      return Interval::exactly(*bits);
    }
  }
  if (info.op == ir::Op::kCompare) return {-1, 1};
  if (dex::in_range(opcode, kIntToByte, kIntToShort)) {
    const Interval narrow = Interval::of_load(ir::access_of(info.result_type));
    return left.within(narrow) ? left : narrow;
  }
  if (dex::in_range(opcode, kAddInt, kUshrInt)) return evaluate_int(opcode, left, right);
  return Interval::any(info.result);
}

}  // namespace dexmill::passes
