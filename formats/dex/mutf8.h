// Text as DEX stores it: UTF-16 code units, each encoded on its own, with two bytes for NUL.
#pragma once

#include <cstdint>
#include <string_view>

namespace dexmill::dex {

// Whether `text`, which has no zero byte, is `length` code units, each in its only legal form.
bool is_mutf8(std::string_view text, uint32_t length);

uint32_t utf16_length(std::string_view text);

// The order of a DEX file's strings: by code unit.
bool text_precedes(std::string_view left, std::string_view right);

}  // namespace dexmill::dex
