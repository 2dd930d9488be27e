// Little-endian numbers, to and from bytes.
#pragma once

#include <bit>
#include <cstring>
#include <string_view>

#include "support/bytes.h"

namespace dexmill {

static_assert(std::endian::native == std::endian::little);

// Reading past the end gives zeros and empty views, and turns `ok` false for good. So a parser
// checks once for each record, not once for each field.
class ByteReader {
 public:
  explicit ByteReader(Bytes bytes, uint64_t offset = 0) : rest_(bytes) { take(offset); }

  bool ok() const { return ok_; }
  bool at_end() const { return rest_.empty(); }
  Bytes rest() const { return rest_; }

  Bytes take(uint64_t count) {
    if (count > rest_.size()) {
      ok_ = false;
      rest_ = {};
      return {};
    }
    const Bytes taken = rest_.first(count);
    rest_ = rest_.subspan(count);
    return taken;
  }
  std::string_view text(uint64_t count) { return as_text(take(count)); }

  template <class T>
  T read() {
    T value{};
    const Bytes bytes = take(sizeof value);
    if (!bytes.empty()) std::memcpy(&value, bytes.data(), sizeof value);
    return value;
  }
  uint8_t u8() { return read<uint8_t>(); }
  uint16_t u16() { return read<uint16_t>(); }
  uint32_t u32() { return read<uint32_t>(); }
  uint64_t u64() { return read<uint64_t>(); }

 private:
  Bytes rest_;
  bool ok_ = true;
};

// Appends to a buffer.
class ByteWriter {
 public:
  explicit ByteWriter(Buffer& out) : out_(out) {}

  ByteWriter& bytes(Bytes bytes) {
    out_.insert(out_.end(), bytes.begin(), bytes.end());
    return *this;
  }
  ByteWriter& text(std::string_view text) { return bytes(as_bytes(text)); }

  template <class T>
  ByteWriter& write(const T& value) {
    const size_t end = out_.size();
    out_.resize(end + sizeof value);
    std::memcpy(out_.data() + end, &value, sizeof value);
    return *this;
  }
  ByteWriter& u8(uint8_t value) { return write(value); }
  ByteWriter& u16(uint16_t value) { return write(value); }
  ByteWriter& u32(uint32_t value) { return write(value); }
  ByteWriter& u64(uint64_t value) { return write(value); }

 private:
  Buffer& out_;
};

}  // namespace dexmill
