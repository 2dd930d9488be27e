// The line tables inside debug items.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/dex/code.h"

namespace dexmill::dex {

inline constexpr uint32_t kNoLine = UINT32_MAX;

inline bool is_frame_line(uint32_t line) { return line >= kFirstFrameLine && line != kNoLine; }

// An instruction's line is that of the entry that ART would pick: see `decode_lines`.
struct LineEntry {
  uint32_t pc = 0;
  uint32_t line = 0;
};

// Replaces `lines` with entries of strictly rising pc such that the line that ART reports for an
// address is that of the last entry at or before it, and none before the first entry. Stops at the
// end of the code, since an item that R8 shares can be far longer. Returns false if the item
// switches to another source file, which lines alone cannot express.
bool decode_lines(const Code& code, std::vector<LineEntry>& lines);

// Of what `decode_lines` gave.
uint32_t line_at(std::span<const LineEntry> lines, uint32_t pc);

// From this API level on, ART reports an instruction's address where there is no debug item.
inline constexpr uint32_t kFirstSdkWithAddressLines = 26;

// Replaces `item` with the shortest debug item that has these lines and no names. Only the
// first entries may have kNoLine. The item's first number is always the first line, so that
// encoding and `shift_lines` commute.
void encode_lines(std::span<const LineEntry> lines, uint32_t parameter_count, Buffer& item);

// Replaces `item` with the debug item `original` with `delta` added to every line, modulo 2^32.
// Only its first number changes.
void shift_lines(Bytes original, uint32_t delta, Buffer& item);
// The line that an item starts counting from; 0 for an empty one.
uint32_t first_line(Bytes item);

}  // namespace dexmill::dex
