#include "formats/mapping/notes.h"

namespace dexmill::mapping {
namespace {

bool is_quote(char byte) { return byte == '"' || byte == '\''; }
bool is_opening(char byte) { return byte == '{' || byte == '['; }

// The position of what ends the value with which `text` starts.
size_t end_of_value(std::string_view text) {
  size_t depth = 0;
  char quote = 0;
  for (size_t at = 0; at < text.size(); ++at) {
    const char byte = text[at];
    if (quote != 0) {
      if (byte == '\\') ++at;
      if (byte == quote) quote = 0;
    } else if (is_quote(byte)) {
      quote = byte;
    } else if (is_opening(byte)) {
      ++depth;
    } else if (depth > 0) {
      if (byte == '}' || byte == ']') --depth;
    } else if (byte == ',' || byte == ':') {
      return at;
    }
  }
  return text.size();
}

std::string_view inside(std::string_view value) {
  const bool is_enclosed = value.size() >= 2 && (is_quote(value[0]) || is_opening(value[0]));
  return is_enclosed ? value.substr(1, value.size() - 2) : value;
}

}  // namespace

std::string_view take_value(std::string_view& items) {
  const size_t end = end_of_value(items);
  const std::string_view value = inside(trimmed(items.substr(0, end)));
  items.remove_prefix(std::min(items.size(), end + 1));
  return value;
}

std::string_view value_of(std::string_view note, std::string_view key) {
  while (!note.empty()) {
    const bool found = take_value(note) == key;
    const std::string_view value = take_value(note);
    if (found) return value;
  }
  return {};
}

std::string_view take_note(std::string_view& comments) {
  std::string_view line = trimmed(take_until(comments, '\n'));
  if (!take_prefix(line, "#")) return {};
  line = trimmed(line);
  return line.starts_with('{') ? inside(line) : std::string_view();
}

std::string_view find_note(std::string_view comments, std::string_view id) {
  if (comments.find(id) == std::string_view::npos) return {};
  while (!comments.empty()) {
    const std::string_view note = take_note(comments);
    if (value_of(note, "id") == id) return note;
  }
  return {};
}

}  // namespace dexmill::mapping
