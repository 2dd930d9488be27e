#include "api/escapes.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "api/json.h"

namespace dexmill::api {

std::string printable(std::string_view text) {
  const std::string valid = without_invalid_utf8(text);
  std::string out;
  for (size_t at = 0; at < valid.size(); ++at) {
    // U+0080 to U+009F are controls too.
    const bool is_high_control = valid[at] == '\xc2' && uint8_t(valid[at + 1]) < 0xa0;
    if (is_high_control) ++at;
    if (is_high_control || std::iscntrl(uint8_t(valid[at])) != 0) {
      out += "\uFFFD";
    } else {
      out += valid[at];
    }
  }
  return out;
}

std::string csv_field(std::string_view text) {
  std::string field = printable(text);
  const size_t first = field.find_first_not_of(' ');
  if (first != std::string::npos && std::string_view("=+-@").find(field[first]) < 4) {
    field.insert(0, "'");
  }
  // Some locales' spreadsheets split at semicolons.
  if (field.find_first_of("\",;") == std::string::npos) return field;
  std::string quoted = "\"";
  for (const char c : field) quoted.append(c == '"' ? 2 : 1, c);
  return quoted + '"';
}

std::string markdown_code(std::string_view text) {
  const std::string name = printable(text);
  const auto is_punctuation = [](char c) { return std::ispunct(uint8_t(c)) != 0; };
  const auto needs_escape = [&](char c) {
    return is_punctuation(c) && std::string_view("._$-/+").find(c) == std::string_view::npos;
  };
  if (!name.empty() && std::ranges::none_of(name, needs_escape)) return '`' + name + '`';
  // Renderers disagree on backticks, bars and backslashes in a cell, but not on entities.
  std::string out = "<code>";
  for (const char c : name)
    out += is_punctuation(c) ? fmt::format("&#{};", int{c}) : std::string{c};
  return out + "</code>";
}

}  // namespace dexmill::api
