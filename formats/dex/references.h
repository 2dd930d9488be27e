// Finds the indices in code without decoding the rest of it.
#pragma once

#include <cstdint>
#include <span>

#include "formats/dex/instruction.h"

namespace dexmill::dex {

// Calls `visit(kind, index, unit)` for each index, in order. `unit` is where it is in `units`; only
// that of const-string/jumbo takes the next unit too.
template <class Visit>
void for_each_operand_index(std::span<const uint16_t> units, Visit visit) {
  // Whether an instruction has an index cannot be predicted, so they are sifted without a branch.
  std::array<uint32_t, 64> found;
  for (uint32_t pc = 0; pc < units.size();) {
    size_t count = 0;
    for (; pc < units.size() && count < found.size(); pc += length_at(units, pc)) {
      found[count] = pc;
      count += kOpcodes[uint8_t(units[pc])].ref != RefKind::kNone;
    }
    for (size_t at = 0; at < count; ++at) visit_indices(units, found[at], visit);
  }
}

}  // namespace dexmill::dex
