#include "passes/local/fold.h"

#include <bit>
#include <cmath>
#include <limits>
#include <type_traits>

namespace dexmill::passes {
namespace {

using enum dex::Opcode;
using ir::Arithmetic;

template <class T>
using BitsOf = std::conditional_t<sizeof(T) == 4, int32_t, int64_t>;

template <class T>
T from_bits(int64_t bits) {
  return std::bit_cast<T>(BitsOf<T>(bits));
}

template <class T>
std::optional<int64_t> to_bits(T value) {
  if constexpr (std::is_floating_point_v<T>) {
    if (std::isnan(value)) return std::nullopt;
  }
  return std::bit_cast<BitsOf<T>>(value);
}

template <class T>
std::optional<int64_t> fold_integers(Arithmetic operation, T left, T right) {
  using Unsigned = std::make_unsigned_t<T>;
  const auto distance = int(right & (8 * T{sizeof(T)} - 1));
  switch (operation) {
    case Arithmetic::kAdd: return T(Unsigned(left) + Unsigned(right));
    case Arithmetic::kSub: return T(Unsigned(left) - Unsigned(right));
    case Arithmetic::kMul: return T(Unsigned(left) * Unsigned(right));
    case Arithmetic::kDiv:
      if (right == 0) return std::nullopt;
      return right == -1 ? T(0 - Unsigned(left)) : left / right;
    case Arithmetic::kRem:
      if (right == 0) return std::nullopt;
      return right == -1 ? 0 : left % right;
    case Arithmetic::kAnd: return left & right;
    case Arithmetic::kOr: return left | right;
    case Arithmetic::kXor: return left ^ right;
    case Arithmetic::kShl: return T(Unsigned(left) << distance);
    case Arithmetic::kShr: return left >> distance;
    case Arithmetic::kUshr: return T(Unsigned(left) >> distance);
  }
  return std::nullopt;
}

template <class T>
std::optional<int64_t> fold_floats(Arithmetic operation, T left, T right) {
  switch (operation) {
    case Arithmetic::kAdd: return to_bits(left + right);
    case Arithmetic::kSub: return to_bits(left - right);
    case Arithmetic::kMul: return to_bits(left * right);
    case Arithmetic::kDiv: return to_bits(left / right);
    default: return to_bits(std::fmod(left, right));
  }
}

template <class To, class From>
To saturate(From value) {
  if constexpr (std::is_floating_point_v<From>) {
    if (std::isnan(value)) return 0;
    if (value <= From(std::numeric_limits<To>::min())) return std::numeric_limits<To>::min();
    if (value >= -From(std::numeric_limits<To>::min())) return std::numeric_limits<To>::max();
  }
  return To(value);
}

template <class T>
std::optional<int64_t> convert(T value, char to) {
  switch (to) {
    case 'B': return int8_t(saturate<int32_t>(value));
    case 'C': return uint16_t(saturate<int32_t>(value));
    case 'S': return int16_t(saturate<int32_t>(value));
    case 'I': return saturate<int32_t>(value);
    case 'J': return saturate<int64_t>(value);
    case 'F': return to_bits(float(value));
    default: return to_bits(double(value));
  }
}

template <class T>
std::optional<int64_t> fold_as(dex::Opcode opcode, T left, T right) {
  const ir::OpInfo& info = ir::op_info(opcode);
  if (info.op == ir::Op::kCompare) {
    if (left == right) return 0;
    if (left < right || left > right) return left < right ? -1 : 1;
    return opcode == kCmpgFloat || opcode == kCmpgDouble ? 1 : -1;
  }
  if (info.op == ir::Op::kUnary && info.left_type != info.result_type) {
    return convert(left, info.result_type);
  }
  if constexpr (std::is_floating_point_v<T>) {
    if (info.op == ir::Op::kUnary) return to_bits(-left);
    return fold_floats(ir::arithmetic_of(opcode), left, right);
  } else {
    if (opcode == kNotInt || opcode == kNotLong) return ~left;
    if (info.op == ir::Op::kUnary) return fold_integers(Arithmetic::kSub, T{0}, left);
    return fold_integers(ir::arithmetic_of(opcode), left, right);
  }
}

}  // namespace

std::optional<int64_t> fold(dex::Opcode opcode, int64_t left, int64_t right) {
  switch (ir::op_info(opcode).left_type) {
    case 'I': return fold_as(opcode, int32_t(left), int32_t(right));
    case 'J': return fold_as(opcode, left, right);
    case 'F': return fold_as(opcode, from_bits<float>(left), from_bits<float>(right));
    default: return fold_as(opcode, from_bits<double>(left), from_bits<double>(right));
  }
}

}  // namespace dexmill::passes
