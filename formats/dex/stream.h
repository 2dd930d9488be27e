// The numbers that DEX is made of, read and written.
#pragma once

#include <bit>
#include <cstdint>
#include <cstring>

#include "support/bytes.h"

namespace dexmill::dex {

static_assert(std::endian::native == std::endian::little);

// Reading past the end gives zeros and fails the cursor, so that a caller checks once per item.
class Cursor {
 public:
  explicit Cursor(Bytes bytes, size_t offset = 0)
      : at_(bytes.data()), end_(bytes.data() + bytes.size()) {
    skip(offset);
  }

  bool ok() const { return ok_; }
  void fail() {
    ok_ = false;
    at_ = end_;
  }
  const uint8_t* position() const { return at_; }
  size_t remaining() const { return end_ - at_; }

  void skip(uint64_t count) {
    if (count > remaining()) return fail();
    at_ += count;
  }

  template <class T>
  T read() {
    T value{};
    if (sizeof(T) <= remaining()) std::memcpy(&value, at_, sizeof(T));
    skip(sizeof(T));
    return value;
  }

  // As in ART, the fifth byte is the last, whatever its top bit says.
  uint32_t uleb() {
    uint32_t value = 0;
    for (int shift = 0; shift < 32; shift += 7) {
      const uint32_t byte = read<uint8_t>();
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) break;
    }
    return value;
  }

  int32_t sleb() {
    const uint8_t* start = at_;
    const uint32_t value = uleb();
    const int unused = 32 - 7 * int(at_ - start);
    return unused > 0 && unused < 32 ? int32_t(value << unused) >> unused : int32_t(value);
  }

 private:
  const uint8_t* at_;
  const uint8_t* end_;
  bool ok_ = true;
};

inline void append(Buffer& out, Bytes bytes) { out.insert(out.end(), bytes.begin(), bytes.end()); }

template <class T>
void append_raw(Buffer& out, const T& value) {
  append(out, Bytes(reinterpret_cast<const uint8_t*>(&value), sizeof(T)));
}

inline void append_uleb(Buffer& out, uint32_t value) {
  for (; value >= 0x80; value >>= 7) out.push_back(uint8_t(value | 0x80));
  out.push_back(uint8_t(value));
}

inline void append_sleb(Buffer& out, int32_t value) {
  for (; value < -64 || value > 63; value >>= 7) out.push_back(uint8_t(value | 0x80));
  out.push_back(uint8_t(value & 0x7f));
}

inline void align4(Buffer& out) {
  while (out.size() % 4 != 0) out.push_back(0);
}

}  // namespace dexmill::dex
