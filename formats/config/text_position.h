// What the readers of this folder share about text files.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::config {

// Drops a byte order mark, and refuses what cannot be UTF-8 text of a sensible size.
inline Result<std::string_view> plain_text(std::string_view file, size_t max_megabytes = 16) {
  if (file.size() > max_megabytes << 20) {
    return Error::of(ErrorKind::kTooLarge, "it is larger than the limit of {} MiB", max_megabytes);
  }
  if (file.find('\0') != std::string_view::npos) {
    return Error::bad_input("it is binary or UTF-16. Save it as UTF-8 text.");
  }
  return file.substr(file.starts_with("\xef\xbb\xbf") ? 3 : 0);
}

class TextPositions {
 public:
  explicit TextPositions(std::string_view text) {
    for (size_t at = 0; at < text.size(); ++at) {
      if (text[at] == '\n' || (text[at] == '\r' && !text.substr(at).starts_with("\r\n"))) {
        line_starts_.push_back(at + 1);
      }
    }
  }

  std::string describe(size_t offset) const {
    const auto next = std::ranges::upper_bound(line_starts_, offset);
    return fmt::format("line {}, column {}", next - line_starts_.begin(), offset - next[-1] + 1);
  }

 private:
  std::vector<size_t> line_starts_{0};
};

}  // namespace dexmill::config
