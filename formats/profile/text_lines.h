// The lines of a text profile, as people and their editors save them.
#pragma once

#include <string_view>

#include "support/result.h"

namespace dexmill::profile {

inline std::string_view trimmed(std::string_view text) {
  constexpr std::string_view kBlanks = " \t\x1a";
  const size_t first = text.find_first_not_of(kBlanks);
  if (first == std::string_view::npos) return {};
  return text.substr(first, text.find_last_not_of(kBlanks) + 1 - first);
}

class TextLines {
 public:
  explicit TextLines(std::string_view text) : rest_(text) {}

  // Goes to the next line that is neither blank nor a `#` comment. False at the end.
  bool next() {
    while (!rest_.empty()) {
      size_t end = 0;
      while (end < rest_.size() && rest_[end] != '\n' && rest_[end] != '\r') ++end;
      line_ = rest_.substr(0, end);
      rest_.remove_prefix(end);
      if (!rest_.empty()) rest_.remove_prefix(rest_.starts_with("\r\n") ? 2 : 1);
      ++number_;
      if (!line().empty() && !line().starts_with('#')) return true;
    }
    return false;
  }

  std::string_view line() const { return trimmed(line_); }
  std::string_view untrimmed() const { return line_; }
  std::string place() const { return fmt::format("line {}", number_); }

  // `expected` completes "is not".
  Error is_not(std::string_view expected) const {
    constexpr size_t kShown = 120;
    return Error::bad_input("{}: \"{}\" is not {}", place(), line().substr(0, kShown), expected);
  }

 private:
  std::string_view rest_;
  std::string_view line_;
  size_t number_ = 0;
};

}  // namespace dexmill::profile
