// What is known of a value's bits: bounds, and whether zero is ruled out. Null counts as zero, so
// nullness needs no lattice of its own. The bounds of a float or a wide value matter only if equal.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "ir/op.h"

namespace dexmill::passes {

struct Interval {
  // The default is empty: no value has arrived yet.
  int64_t low = INT64_MAX;
  int64_t high = INT64_MIN;
  bool skips_zero = false;

  static Interval exactly(int64_t bits) { return {bits, bits}; }
  static Interval any(ir::Kind kind) {
    return kind == ir::Kind::kWide ? Interval{INT64_MIN, INT64_MAX}
                                   : Interval{INT32_MIN, INT32_MAX};
  }
  static Interval non_null() { return {INT32_MIN, INT32_MAX, true}; }
  // What a load of this kind can give. Parameters and results of narrow types are not so bounded.
  static Interval of_load(ir::Access access);

  bool is_empty() const { return low > high; }
  bool is_constant() const { return low == high; }
  bool is_zero() const { return low == 0 && high == 0; }
  bool may_be(int64_t bits) const {
    return low <= bits && bits <= high && !(bits == 0 && skips_zero);
  }
  bool within(const Interval& outer) const { return outer.low <= low && high <= outer.high; }

  Interval joined(const Interval& other) const {
    return {std::min(low, other.low), std::max(high, other.high), !may_be(0) && !other.may_be(0)};
  }
  // The part for which `condition` can hold between it and `other`.
  Interval given(ir::Condition condition, const Interval& other) const;

  friend bool operator==(const Interval&, const Interval&) = default;
};

// The result of a plain unary, binary or compare opcode, if it completes.
Interval evaluate(dex::Opcode opcode, const Interval& left, const Interval& right);

}  // namespace dexmill::passes
