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
  for (uint32_t pc = 0; pc < units.size(); pc += length_at(units, pc)) {
    const OpcodeInfo& op = kOpcodes[uint8_t(units[pc])];
    if (op.ref == RefKind::kNone) continue;
    visit(op.ref, op.format == Format::k31c ? load32(&units[pc + 1]) : units[pc + 1], pc + 1);
    if (op.format == Format::k45cc || op.format == Format::k4rcc) {
      visit(RefKind::kProto, units[pc + 3], pc + 3);
    }
  }
}

}  // namespace dexmill::dex
