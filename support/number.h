#pragma once

#include <charconv>
#include <string_view>
#include <type_traits>

#include "support/result.h"

namespace dexmill {

// The whole of `text` as a decimal number from `least` to `most`.
template <class Number>
Result<Number> parse_number(std::string_view text, Number least, Number most) {
  Number value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  if (error == std::errc() && end == text.end() && value >= least && value <= most) return value;
  return Error::bad_input("\"{}\" is not a {} from {} to {}", text,
                          std::is_integral_v<Number> ? "whole number" : "number", least, most);
}

}  // namespace dexmill
