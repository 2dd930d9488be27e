// Sets of the registers that outlining keeps track of. It touches no others.
#pragma once

#include <bit>
#include <cstdint>

#include "ir/op.h"

namespace dexmill::passes::outlining {

using Registers = __uint128_t;
inline constexpr uint32_t kTrackedRegisters = 128;

constexpr Registers registers_below(uint32_t limit) {
  return limit >= kTrackedRegisters ? ~Registers{0} : (Registers{1} << limit) - 1;
}

// One register, or a pair.
constexpr Registers registers_at(uint32_t first, ir::Kind kind = ir::Kind::kNarrow) {
  return first >= kTrackedRegisters ? 0 : Registers(kind == ir::Kind::kWide ? 3 : 1) << first;
}

constexpr bool has(Registers set, uint32_t reg) { return (set & registers_at(reg)) != 0; }

// Of a set that is not empty.
constexpr uint32_t lowest(Registers set) {
  return uint64_t(set) != 0 ? std::countr_zero(uint64_t(set))
                            : 64 + std::countr_zero(uint64_t(set >> 64));
}

template <class Visit>
void for_each_register(Registers set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(lowest(set));
}

}  // namespace dexmill::passes::outlining
