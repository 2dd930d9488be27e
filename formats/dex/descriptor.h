#pragma once

#include <string_view>

namespace dexmill::dex {

// The length of the type descriptor that `text` starts with, or 0 if it starts with none.
inline size_t descriptor_length(std::string_view text) {
  constexpr size_t kMaxDimensions = 255;
  const size_t element = text.find_first_not_of('[');
  if (element > kMaxDimensions) return 0;
  if (text[element] == 'L') {
    const size_t end = text.find(';', element);
    return end == std::string_view::npos || end == element + 1 ? 0 : end + 1;
  }
  const std::string_view primitives = element == 0 ? "VZBSCIJFD" : "ZBSCIJFD";
  return primitives.find(text[element]) == std::string_view::npos ? 0 : element + 1;
}

inline bool is_descriptor(std::string_view text) {
  return !text.empty() && descriptor_length(text) == text.size();
}

}  // namespace dexmill::dex
