// Dalvik instructions, decoded.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "formats/dex/code.h"

namespace dexmill::dex {

struct Instruction {
  Opcode opcode = Opcode::kNop;
  // Register operands in the specification's order (A, B, C), or the argument words of a call.
  // A /range call has its first register in regs[0].
  uint8_t reg_count = 0;
  std::array<uint16_t, 5> regs{};
  uint32_t ref = 0;     // The job's id, of the opcode's RefKind.
  ProtoId proto;        // Of invoke-polymorphic.
  uint32_t target = 0;  // The address of a branch's target or of a payload.
  int64_t literal = 0;  // Sign-extended, and shifted into place for the /high16 forms.
};

// The reader has checked, for all code, that instructions and payloads lie within `units`, that
// opcodes exist, that indices are in range and that payload addresses lead to a payload of the
// right kind. It has not checked registers, branch targets or types.

inline constexpr uint16_t kPackedSwitchPayload = 0x100;
inline constexpr uint16_t kSparseSwitchPayload = 0x200;
inline constexpr uint16_t kArrayPayload = 0x300;

// A payload decodes as a nop.
inline bool is_payload(uint16_t unit) {
  return uint8_t(unit) == 0 && unit >= kPackedSwitchPayload && unit <= kArrayPayload;
}
// In code units. Reads two units of a switch's payload and four of an array's.
uint64_t payload_length(const uint16_t* payload);

inline uint32_t load32(const uint16_t* units) { return units[0] | uint32_t{units[1]} << 16; }

// The length of the instruction or payload at `pc`, in code units.
inline uint32_t length_at(std::span<const uint16_t> units, uint32_t pc) {
  if (is_payload(units[pc])) [[unlikely]]
    return uint32_t(payload_length(&units[pc]));
  return kOpcodes[uint8_t(units[pc])].units;
}
Instruction decode(const Code& code, uint32_t pc);

// Appends the instruction to `units` and its ids to `refs`, with a branch or payload offset of 0.
// Returns false if a register or literal does not fit the opcode's format.
bool encode(const Instruction& instruction, std::vector<uint16_t>& units,
            std::vector<uint32_t>& refs);

// Calls `visit(kind, index, at)` for each index in the instruction at `pc`, as `Code::resolve`
// takes it. `at` is the address of its unit, or of the first of two for const-string/jumbo.
template <class Visit>
void visit_indices(std::span<const uint16_t> units, uint32_t pc, Visit&& visit) {
  const OpcodeInfo& op = kOpcodes[uint8_t(units[pc])];
  if (op.ref == RefKind::kNone) return;
  visit(op.ref, op.format == Format::k31c ? load32(&units[pc + 1]) : units[pc + 1], pc + 1);
  if (op.format == Format::k45cc || op.format == Format::k4rcc) {
    visit(RefKind::kProto, units[pc + 3], pc + 3);
  }
}

class SwitchPayload {
 public:
  SwitchPayload(const Code& code, uint32_t switch_pc, const Instruction& instruction);
  uint32_t size() const;
  int32_t key(uint32_t index) const;
  uint32_t target(uint32_t index) const;  // An address.

 private:
  const uint16_t* units_;
  uint32_t switch_pc_;
};

// The whole payload of a fill-array-data, from its first unit.
std::span<const uint16_t> array_payload(const Code& code, const Instruction& instruction);

}  // namespace dexmill::dex
