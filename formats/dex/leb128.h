// DEX's numbers of variable length.
#pragma once

#include <cstdint>

#include "support/byte_io.h"

namespace dexmill::dex {

// As in ART, the fifth byte is the last, whatever its top bit says.
inline uint32_t read_uleb(ByteReader& in) {
  uint32_t value = 0;
  for (int shift = 0; shift < 32; shift += 7) {
    const uint32_t byte = in.u8();
    value |= (byte & 0x7f) << shift;
    if (byte < 0x80) break;
  }
  return value;
}

inline int32_t read_sleb(ByteReader& in) {
  const size_t before = in.rest().size();
  const uint32_t value = read_uleb(in);
  const int unused = 32 - 7 * int(before - in.rest().size());
  return unused > 0 && unused < 32 ? int32_t(value << unused) >> unused : int32_t(value);
}

inline void append_uleb(Buffer& out, uint32_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(uint8_t(value | 0x80));
  out.push_back(uint8_t(value));
}

inline void append_sleb(Buffer& out, int32_t value) {
  for (; value < -64 || value > 63; value >>= 7) out.push_back(uint8_t(value | 0x80));
  out.push_back(uint8_t(value & 0x7f));
}

// What `in` has read since its rest was `before`.
inline Bytes read_since(Bytes before, const ByteReader& in) {
  return before.first(before.size() - in.rest().size());
}

}  // namespace dexmill::dex
