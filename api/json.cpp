#include "api/json.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/json/parser.hpp>
#include <boost/json/serialize.hpp>
#include <boost/locale/encoding_utf.hpp>

#include "support/suggest.h"

namespace dexmill::api {
namespace {

void print_text(std::string_view text, std::string& out) {
  // Nearly all text is such, and a page of history has a hundred thousand keys.
  const auto is_plain = [](char c) { return c >= ' ' && c <= '~' && c != '"' && c != '\\'; };
  if (std::ranges::all_of(text, is_plain)) {
    out += '"';
    out += text;
    out += '"';
  } else {
    out += json::serialize(without_invalid_utf8(text));
  }
}

// Boost.JSON writes only one line, and 0.25 as 2.5E-1.
void print(const json::value& value, size_t depth, std::string& out) {
  bool first = true;
  const auto next_item = [&] {
    out += std::exchange(first, false) ? "\n" : ",\n";
    out.append(2 * (depth + 1), ' ');
  };
  const auto close_with = [&](char bracket) {
    if (!first) out.append("\n").append(2 * depth, ' ');
    out += bracket;
  };
  if (const json::object* object = value.if_object()) {
    out += '{';
    for (const json::key_value_pair& member : *object) {
      next_item();
      print_text(member.key(), out);
      out += ": ";
      print(member.value(), depth + 1, out);
    }
    close_with('}');
  } else if (const json::array* array = value.if_array()) {
    out += '[';
    for (const json::value& item : *array) {
      next_item();
      print(item, depth + 1, out);
    }
    close_with(']');
  } else if (value.is_string()) {
    print_text(value.get_string(), out);
  } else if (value.is_int64()) {
    out += fmt::format_int(value.get_int64()).c_str();
  } else if (value.is_double()) {
    out += fmt::format("{:.6g}", value.get_double());
  } else {
    out += json::serialize(value);
  }
}

}  // namespace

std::string to_text(const json::value& value) {
  std::string text;
  print(value, 0, text);
  text += '\n';
  return text;
}

Result<json::value> parse_json(std::string_view text) {
  json::parser parser;
  json::error_code error;
  const size_t read = parser.write(text, error);
  if (error) {
    return Error::bad_input("invalid JSON in line {}: {}",
                            std::ranges::count(text.substr(0, read), '\n') + 1, error.message());
  }
  return parser.release();
}

Result<const json::object*> object_of(const json::value& value) {
  if (value.is_object()) return &value.get_object();
  return Error::bad_input("expected an object, not {:.100}", json::serialize(value));
}

Result<const json::object*> object_with(const json::value& value,
                                        const std::vector<std::string>& keys) {
  const json::object* object = TRY(object_of(value));
  for (const json::key_value_pair& member : *object) {
    const std::string_view key = member.key();
    if (std::ranges::find(keys, key) != keys.end()) continue;
    return Error::bad_input("unknown key \"{}\".{}", key, did_you_mean(key, keys));
  }
  return object;
}

std::string without_invalid_utf8(std::string_view text) {
  return boost::locale::conv::utf_to_utf<char>(text.begin(), text.end());
}

}  // namespace dexmill::api
