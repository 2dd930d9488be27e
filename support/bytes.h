#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace dexmill {

using Bytes = std::span<const uint8_t>;
using Buffer = std::vector<uint8_t>;

inline std::string_view as_text(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline Bytes as_bytes(std::string_view text) {
  return {reinterpret_cast<const uint8_t*>(text.data()), text.size()};
}

}  // namespace dexmill
