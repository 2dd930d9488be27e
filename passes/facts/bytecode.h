// Small questions about instructions that have not been verified.
#pragma once

#include <bitset>
#include <cstdint>

#include "formats/dex/instruction.h"

namespace dexmill::passes::linking {

inline bool is_return(dex::Opcode opcode) {
  return in_range(opcode, dex::Opcode::kReturnVoid, dex::Opcode::kReturnObject);
}

// Any of the five kinds of invoke, with or without /range.
inline bool is_plain_call(dex::Opcode opcode) {
  return in_range(opcode, dex::Opcode::kInvokeVirtual, dex::Opcode::kInvokeInterfaceRange);
}

inline dex::Opcode without_range(dex::Opcode invoke) {
  if (invoke < dex::Opcode::kInvokeVirtualRange) return invoke;
  return dex::Opcode::kInvokeVirtual + (invoke - dex::Opcode::kInvokeVirtualRange);
}

inline uint32_t argument_register(const dex::Instruction& call, uint32_t word) {
  return info(call.opcode).format == dex::Format::k3rc ? call.regs[0] + word : call.regs[word];
}

inline uint32_t words_of(char shorty) { return shorty == 'J' || shorty == 'D' ? 2 : 1; }

// Whether a field with a descriptor that starts with `type` gives this number back.
inline bool survives_store(int64_t value, char type) {
  switch (type) {
    case 'Z': return value == 0 || value == 1;
    case 'B': return value == int8_t(value);
    case 'S': return value == int16_t(value);
    case 'C': return value == uint16_t(value);
    default: return type != 'L' && type != '[';
  }
}

// Calls `test(opcode, pc)` on each instruction and payload, until it gives true.
template <class Test>
bool any_instruction(const dex::Code& code, Test test) {
  for (uint32_t pc = 0; pc < code.units.size(); pc += dex::length_at(code.units, pc)) {
    if (test(dex::Opcode(code.units[pc]), pc)) return true;
  }
  return false;
}

// Where the instructions of a method start. Decoding anywhere else is not safe.
class InstructionStarts {
 public:
  static constexpr uint32_t kMaxUnits = 4096;

  // `code` has at most kMaxUnits.
  explicit InstructionStarts(const dex::Code& code) {
    any_instruction(code, [&](dex::Opcode, uint32_t pc) {
      starts_[pc] = !dex::is_payload(code.units[pc]);
      ++count_;
      return false;
    });
  }

  bool contains(uint32_t pc) const { return pc < kMaxUnits && starts_[pc]; }
  uint32_t count() const { return count_; }

 private:
  std::bitset<kMaxUnits> starts_;
  uint32_t count_ = 0;
};

}  // namespace dexmill::passes::linking
