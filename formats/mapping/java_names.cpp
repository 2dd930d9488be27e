#include "formats/mapping/java_names.h"

#include <algorithm>
#include <array>
#include <cstdint>

#include "formats/mapping/text.h"

namespace dexmill::mapping {
namespace {

constexpr std::string_view kPrimitiveLetters = "VZBSCIJFD";
constexpr std::array<std::string_view, 9> kPrimitives = {
    "void", "boolean", "byte", "short", "char", "int", "long", "float", "double"};
constexpr uint32_t kFirstSupplementary = 0x10000;

uint32_t low_bits(char byte, int count) { return uint8_t(byte) & ((1U << count) - 1); }
char continuation(uint32_t bits) { return char(0x80 | (bits & 0x3f)); }

}  // namespace

// The two differ only beyond the basic plane, where MUTF-8 has a pair of surrogates.
void append_utf8(std::string& out, std::string_view mutf8) {
  for (size_t at = 0; (at = mutf8.find('\xed')) != std::string_view::npos;) {
    const std::string_view pair = mutf8.substr(at, 6);
    const bool is_pair = pair.size() == 6 && (uint8_t(pair[1]) & 0xf0) == 0xa0 && pair[3] == '\xed';
    out += mutf8.substr(0, is_pair ? at : at + 1);
    mutf8.remove_prefix(at + (is_pair ? 6 : 1));
    if (!is_pair) continue;
    const uint32_t point =
        kFirstSupplementary + (low_bits(pair[1], 4) << 16 | low_bits(pair[2], 6) << 10 |
                               low_bits(pair[4], 4) << 6 | low_bits(pair[5], 6));
    out += {char(0xf0 | point >> 18), continuation(point >> 12), continuation(point >> 6),
            continuation(point)};
  }
  out += mutf8;
}

std::string utf8(std::string_view mutf8) {
  std::string text;
  append_utf8(text, mutf8);
  return text;
}

void append_mutf8(std::string& out, std::string_view utf8) {
  while (true) {
    const size_t at =
        std::ranges::find_if(utf8, [](char byte) { return uint8_t(byte) >= 0xf0; }) - utf8.begin();
    if (at + 4 > utf8.size()) break;
    const uint32_t bits = (low_bits(utf8[at], 3) << 18 | low_bits(utf8[at + 1], 6) << 12 |
                           low_bits(utf8[at + 2], 6) << 6 | low_bits(utf8[at + 3], 6)) -
                          kFirstSupplementary;
    out += utf8.substr(0, at);
    for (const uint32_t unit : {0xd800 | (bits >> 10 & 0x3ff), 0xdc00 | (bits & 0x3ff)}) {
      out += {'\xed', continuation(unit >> 6), continuation(unit)};
    }
    utf8.remove_prefix(at + 4);
  }
  out += utf8;
}

void append_java_type(std::string& out, std::string_view descriptor) {
  const size_t dimensions = descriptor.find_first_not_of('[');
  if (dimensions == std::string_view::npos) return;
  descriptor.remove_prefix(dimensions);
  if (const size_t letter = kPrimitiveLetters.find(descriptor[0]); letter < kPrimitives.size()) {
    out += kPrimitives[letter];
  } else {
    const auto start = ptrdiff_t(out.size());
    append_utf8(out, descriptor.substr(1, descriptor.size() - 2));
    std::replace(out.begin() + start, out.end(), '/', '.');
  }
  for (size_t dimension = 0; dimension < dimensions; ++dimension) out += "[]";
}

std::string java_type(std::string_view descriptor) {
  std::string name;
  append_java_type(name, descriptor);
  return name;
}

void append_descriptors(std::string& out, std::string_view java_types) {
  while (!java_types.empty()) {
    std::string_view type = trimmed(take_until(java_types, ','));
    for (; type.ends_with("[]"); type.remove_suffix(2)) out += '[';
    if (const auto* primitive = std::ranges::find(kPrimitives, type);
        primitive != kPrimitives.end()) {
      out += kPrimitiveLetters[primitive - kPrimitives.begin()];
      continue;
    }
    out += 'L';
    const auto start = ptrdiff_t(out.size());
    append_mutf8(out, type);
    std::replace(out.begin() + start, out.end(), '.', '/');
    out += ';';
  }
}

std::string descriptor_of(std::string_view java_type) {
  std::string descriptor;
  append_descriptors(descriptor, java_type);
  return descriptor;
}

bool is_source_file_name(std::string_view text) {
  const size_t dot = text.rfind('.');
  if (dot == std::string_view::npos || dot + 1 == text.size()) return false;
  return std::ranges::all_of(text.substr(dot + 1),
                             [](char byte) { return byte >= 'a' && byte <= 'z'; }) &&
         std::ranges::none_of(
             text, [](char byte) { return uint8_t(byte) < ' ' || byte == '"' || byte == '\\'; });
}

}  // namespace dexmill::mapping
