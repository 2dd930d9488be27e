// The grammar of encoded values, arrays and annotations.
#pragma once

#include <cstdint>

#include "formats/dex/leb128.h"
#include "formats/dex/opcode.h"

namespace dexmill::dex {

// The low five bits of a value's first byte. The other three hold its size less one, or a boolean.
enum class ValueType : uint8_t {
  kByte = 0x00,
  kShort = 0x02,
  kChar = 0x03,
  kInt = 0x04,
  kLong = 0x06,
  kFloat = 0x10,
  kDouble = 0x11,
  kMethodType = 0x15,
  kMethodHandle,
  kString,
  kType,
  kField,
  kMethod,
  kEnum,
  kArray,
  kAnnotation,
  kNull,
  kBoolean,
};

inline constexpr int kValueArgumentShift = 5;
constexpr ValueType value_type(uint8_t first_byte) { return ValueType(first_byte & 0x1f); }

// The type of the zero with which a field of this descriptor starts.
constexpr ValueType zero_type(char descriptor_letter) {
  switch (descriptor_letter) {
    case 'Z': return ValueType::kBoolean;
    case 'B': return ValueType::kByte;
    case 'S': return ValueType::kShort;
    case 'C': return ValueType::kChar;
    case 'I': return ValueType::kInt;
    case 'J': return ValueType::kLong;
    case 'F': return ValueType::kFloat;
    case 'D': return ValueType::kDouble;
    default: return ValueType::kNull;
  }
}

struct EncodedIndex {
  RefKind kind = RefKind::kNone;
  uint32_t index = 0;
  Bytes bytes;  // A whole value if `is_value`, and otherwise a uleb128.
  bool is_value = false;
};

// Reads one thing from `in`, and calls `on_index(EncodedIndex)` for each index within it. Each
// member returns false if the bytes are malformed.
template <class OnIndex>
class ValueWalker {
 public:
  static constexpr int kMaxDepth = 256;

  ValueWalker(ByteReader& in, OnIndex on_index) : in_(in), on_index_(on_index) {}

  bool value(int depth = 0) {
    const Bytes start = in_.rest();
    const uint8_t first = in_.u8();
    const uint32_t size = (first >> kValueArgumentShift) + 1;
    const auto number = [&](uint32_t max_size) {
      in_.take(size);
      return size <= max_size && in_.ok();
    };
    const auto index = [&](RefKind kind) {
      if (!number(4)) return false;
      uint32_t read = 0;
      for (uint32_t at = size; at > 0; --at) read = read << 8 | start[at];
      on_index_(EncodedIndex{kind, read, start.first(size + 1), true});
      return true;
    };
    switch (value_type(first)) {
      using enum ValueType;
      case kByte: return number(1);
      case kShort:
      case kChar: return number(2);
      case kInt:
      case kFloat: return number(4);
      case kLong:
      case kDouble: return number(8);
      case kMethodType: return index(RefKind::kProto);
      case kMethodHandle: return index(RefKind::kMethodHandle);
      case kString: return index(RefKind::kString);
      case kType: return index(RefKind::kType);
      case kField:
      case kEnum: return index(RefKind::kField);
      case kMethod: return index(RefKind::kMethod);
      case kArray: return size == 1 && depth < kMaxDepth && array(depth + 1);
      case kAnnotation: return size == 1 && depth < kMaxDepth && annotation(depth + 1);
      case kNull: return size == 1;
      case kBoolean: return size <= 2;
    }
    return false;
  }

  bool array(int depth = 0) {
    for (uint32_t count = read_uleb(in_); count > 0; --count) {
      if (!value(depth)) return false;
    }
    return in_.ok();
  }

  bool annotation(int depth = 0) {
    uleb_index(RefKind::kType);
    int64_t previous = -1;
    for (uint32_t count = read_uleb(in_); count > 0; --count) {
      const uint32_t name = uleb_index(RefKind::kString);
      if (name <= previous || !value(depth)) return false;
      previous = name;
    }
    return in_.ok();
  }

 private:
  uint32_t uleb_index(RefKind kind) {
    const Bytes start = in_.rest();
    const uint32_t index = read_uleb(in_);
    on_index_(EncodedIndex{kind, index, read_since(start, in_), false});
    return index;
  }

  ByteReader& in_;
  OnIndex on_index_;
};

enum class Encoding : uint8_t { kValue, kArray, kAnnotation };

template <class OnIndex>
bool walk_encoded(Encoding encoding, ByteReader& in, OnIndex on_index) {
  ValueWalker walker(in, on_index);
  if (encoding == Encoding::kValue) return walker.value();
  return encoding == Encoding::kArray ? walker.array() : walker.annotation();
}

}  // namespace dexmill::dex
