// Dalvik's arithmetic on constants. Values are bits, those of a narrow one sign-extended.
#pragma once

#include <cstdint>
#include <optional>

#include "ir/op.h"

namespace dexmill::passes {

// `opcode` is a plain unary, binary or compare opcode. Gives nothing where the instruction throws,
// and for a NaN, whose bits differ from device to device.
std::optional<int64_t> fold(dex::Opcode opcode, int64_t left, int64_t right);

}  // namespace dexmill::passes
