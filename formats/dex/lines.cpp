#include "formats/dex/lines.h"

#include <algorithm>
#include <bit>
#include <optional>

#include "formats/dex/debug_item.h"
#include "support/check.h"

namespace dexmill::dex {
namespace {

constexpr int32_t kMaxLineStep = kDbgLineBase + kDbgLineRange - 1;

int uleb_size(uint32_t value) { return (int(std::bit_width(value | 1)) + 6) / 7; }
int sleb_size(int32_t value) { return uleb_size(uint32_t(value < 0 ? ~value : value) << 1); }

// The special opcode takes part of a long step only where that saves a byte: an opcode that takes
// nothing is always the same, and compresses better.
void append_entry(Buffer& item, uint32_t pc_step, int32_t line_step) {
  if (line_step < kDbgLineBase || line_step > kMaxLineStep) {
    int32_t kept = std::clamp(line_step, kDbgLineBase, kMaxLineStep);
    if (sleb_size(line_step - kept) == sleb_size(line_step)) kept = 0;
    item.push_back(kDbgAdvanceLine);
    append_sleb(item, line_step - kept);
    line_step = kept;
  }
  const uint32_t special = kDbgFirstSpecial + line_step - kDbgLineBase;
  const uint32_t reach = (UINT8_MAX - special) / kDbgLineRange;
  if (pc_step > reach) {
    const uint32_t kept = uleb_size(pc_step - reach) == uleb_size(pc_step) ? 0 : reach;
    item.push_back(kDbgAdvancePc);
    append_uleb(item, pc_step - kept);
    pc_step = kept;
  }
  item.push_back(uint8_t(special + pc_step * kDbgLineRange));
}

}  // namespace

// ART takes the first entry at the address itself, and otherwise the last one before it. So of
// several entries at one address, the first holds there and the last holds from the next unit on.
bool decode_lines(const Code& code, std::vector<LineEntry>& lines) {
  lines.clear();
  if (code.debug.empty()) return true;
  const auto end = uint32_t(code.units.size());
  std::optional<uint32_t> line_after;
  const auto close_address = [&](uint32_t next_pc) {
    if (line_after && lines.back().pc + 1 < next_pc) {
      lines.push_back({lines.back().pc + 1, *line_after});
    }
    line_after.reset();
  };
  const auto on_position = [&](uint32_t pc, uint32_t line) {
    if (pc >= end) return false;
    if (!lines.empty() && pc <= lines.back().pc) {
      line_after = line;
    } else {
      close_address(pc);
      lines.push_back({pc, line});
    }
    return true;
  };
  ByteReader in(code.debug);
  const bool switches_file = walk_debug_item(in, on_position, [](RefKind, uint32_t, Bytes) {});
  close_address(end);
  return !switches_file;
}

uint32_t line_at(std::span<const LineEntry> lines, uint32_t pc) {
  const auto after = std::ranges::upper_bound(lines, pc, {}, &LineEntry::pc);
  return after == lines.begin() ? kNoLine : after[-1].line;
}

void encode_lines(std::span<const LineEntry> lines, uint32_t parameter_count, Buffer& item) {
  while (!lines.empty() && lines.front().line == kNoLine) lines = lines.subspan(1);
  item.clear();
  LineEntry last{0, lines.empty() ? 0 : lines.front().line};
  append_uleb(item, last.line);
  append_uleb(item, parameter_count);
  item.insert(item.end(), parameter_count, 0);
  for (const LineEntry& entry : lines) {
    const bool first = &entry == lines.data();
    if (!first && entry.line == last.line) continue;
    DEXMILL_CHECK(first || entry.pc > last.pc);
    append_entry(item, entry.pc - last.pc, int32_t(entry.line - last.line));
    last = entry;
  }
  item.push_back(kDbgEnd);
}

void shift_lines(Bytes original, uint32_t delta, Buffer& item) {
  item.clear();
  if (original.empty()) return;
  ByteReader in(original);
  append_uleb(item, read_uleb(in) + delta);
  ByteWriter(item).bytes(in.rest());
}

uint32_t first_line(Bytes item) {
  ByteReader in(item);
  return read_uleb(in);
}

}  // namespace dexmill::dex
