#include "formats/dex/mutf8.h"

#include <algorithm>

#include "support/byte_io.h"

namespace dexmill::dex {
namespace {

// Strings are a third of a DEX file, so they are scanned a word at a time.
constexpr size_t kWord = sizeof(uint64_t);

uint64_t word_at(std::string_view text, size_t at) {
  uint64_t word = 0;
  std::memcpy(&word, text.data() + at, kWord);
  return word;
}

bool is_ascii(std::string_view text) {
  if (text.size() < kWord)
    return std::ranges::all_of(text, [](uint8_t byte) { return byte < 0x80; });
  uint64_t all = word_at(text, text.size() - kWord);
  for (size_t at = 0; at + kWord < text.size(); at += kWord) all |= word_at(text, at);
  return (all & 0x8080808080808080) == 0;
}

}  // namespace

bool is_mutf8(std::string_view text, uint32_t length) {
  if (text.size() == length) return is_ascii(text);
  ByteReader in(as_bytes(text));
  size_t units = 0;
  for (; !in.at_end(); ++units) {
    const uint32_t lead = in.u8();
    if (lead < 0x80) continue;
    if (lead < 0xc0 || lead >= 0xf0) return false;
    const bool three_bytes = lead >= 0xe0;
    uint32_t unit = lead & 0x1f;
    for (int more = three_bytes ? 2 : 1; more > 0; --more) {
      const uint32_t next = in.u8();
      if ((next & 0xc0) != 0x80) return false;
      unit = unit << 6 | (next & 0x3f);
    }
    if (three_bytes ? unit < 0x800 : unit != 0 && unit < 0x80) return false;
  }
  return units == length;
}

uint32_t utf16_length(std::string_view text) {
  if (is_ascii(text)) return text.size();
  return std::ranges::count_if(text, [](uint8_t byte) { return (byte & 0xc0) != 0x80; });
}

// The bytes sort as the code units do, except for NUL: the only sequence that starts with 0xc0.
bool text_precedes(std::string_view left, std::string_view right) {
  const size_t common = std::min(left.size(), right.size());
  size_t at = 0;
  while (at + kWord <= common && word_at(left, at) == word_at(right, at)) at += kWord;
  while (at < common && left[at] == right[at]) ++at;
  if (at == common) return left.size() < right.size();
  const auto rank = [](uint8_t byte) { return byte == 0xc0 ? 0 : byte; };
  return rank(left[at]) < rank(right[at]);
}

}  // namespace dexmill::dex
