// The instructions that take a sequence's place.
#pragma once

#include <optional>

#include "formats/dex/instruction.h"
#include "passes/outlining/holdings.h"
#include "passes/outlining/registers.h"

namespace dexmill::passes::outlining {

// A value that a sequence takes from its caller. Each use of a constant is one of these too, and
// the outline has it built in if all its callers agree on it.
struct Argument {
  static constexpr uint8_t kNoRegister = 255;

  int64_t bits = 0;
  dex::TypeId type;
  uint8_t reg = kNoRegister;  // Where it is just before the call.
  ir::Kind kind{};
  Literal literal = Literal::kNone;

  friend bool operator==(const Argument&, const Argument&) = default;
  bool is_same_literal(const Argument& other) const {
    return literal != Literal::kNone && literal == other.literal && bits == other.bits &&
           ir::width(kind) == ir::width(other.kind);
  }
};

// Of a sequence's arguments, by position.
using ArgumentSet = uint32_t;
inline constexpr size_t kMaxArguments = 32;

// The shortest instruction that puts it in a register.
dex::Instruction load(const Argument& value, uint32_t reg);

uint32_t passed_words(std::span<const Argument> arguments, ArgumentSet built_in);

// The code units of a call that passes the arguments which are not built in, with those that it
// takes to bring them within its reach through the `free` registers; nothing if there is no way.
// Appends those instructions to `out`, unless that is null. The last is the call, without `ref`.
std::optional<uint32_t> plan_call(std::span<const Argument> arguments, ArgumentSet built_in,
                                  Registers free, std::vector<dex::Instruction>* out = nullptr);

}  // namespace dexmill::passes::outlining
