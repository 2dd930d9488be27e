// Deflate and CRC-32, a whole buffer at a time.
#pragma once

#include <cstdint>
#include <optional>

#include "support/bytes.h"

namespace dexmill::package {

// Zip entries are raw; ART profiles have the zlib wrapper.
enum class Framing : uint8_t { kRaw, kZlib };

Buffer compress(Bytes bytes, Framing framing);
// Nothing if the stream is damaged or does not hold exactly `size` bytes.
std::optional<Buffer> decompress(Bytes stream, uint64_t size, Framing framing);

uint32_t crc32(Bytes bytes);

}  // namespace dexmill::package
