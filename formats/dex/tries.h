// The tail of a code item: its tries and their handlers.
#pragma once

#include <functional>
#include <span>

#include "formats/dex/code.h"

namespace dexmill::dex {

// Appends the try items and one copy of each distinct list of handlers. Returns false if they
// exceed the format's 16-bit count, lengths or offsets.
bool encode_tries(std::span<const Try> tries, const std::function<uint32_t(TypeId)>& type_index,
                  Buffer& out);

}  // namespace dexmill::dex
