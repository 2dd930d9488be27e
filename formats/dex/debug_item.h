// The grammar of a debug_info_item.
#pragma once

#include <cstdint>

#include "formats/dex/leb128.h"
#include "formats/dex/opcode.h"

namespace dexmill::dex {

enum DebugOpcode : uint8_t {
  kDbgEnd,
  kDbgAdvancePc,
  kDbgAdvanceLine,
  kDbgStartLocal,
  kDbgStartLocalExtended,
  kDbgEndLocal,
  kDbgRestartLocal,
  kDbgPrologueEnd,
  kDbgEpilogueBegin,
  kDbgSetFile,
  kDbgFirstSpecial,
};

// A special opcode moves the line by kDbgLineBase up to kDbgLineBase + kDbgLineRange - 1.
inline constexpr int kDbgLineBase = -4;
inline constexpr int kDbgLineRange = 15;

// Calls `on_position(pc, line)` for each entry until it returns false, and `on_index(kind, index,
// bytes)` for each name or type that is present. Returns whether it met a switch of source file.
template <class OnPosition, class OnIndex>
bool walk_debug_item(ByteReader& in, OnPosition on_position, OnIndex on_index) {
  const auto index = [&](RefKind kind) {
    const Bytes start = in.rest();
    if (const uint32_t plus_one = read_uleb(in))
      on_index(kind, plus_one - 1, read_since(start, in));
  };
  bool switches_file = false;
  uint32_t pc = 0;
  uint32_t line = read_uleb(in);
  for (uint32_t names = read_uleb(in); names > 0 && in.ok(); --names) index(RefKind::kString);
  while (true) {
    const uint8_t opcode = in.u8();
    if (opcode >= kDbgFirstSpecial) {
      pc += (opcode - kDbgFirstSpecial) / kDbgLineRange;
      line += (opcode - kDbgFirstSpecial) % kDbgLineRange + kDbgLineBase;
      if (!on_position(pc, line)) return switches_file;
      continue;
    }
    switch (opcode) {
      case kDbgEnd: return switches_file;
      case kDbgAdvancePc: pc += read_uleb(in); break;
      case kDbgAdvanceLine: line += read_sleb(in); break;
      case kDbgStartLocal:
      case kDbgStartLocalExtended:
        read_uleb(in);
        index(RefKind::kString);
        index(RefKind::kType);
        if (opcode == kDbgStartLocalExtended) index(RefKind::kString);
        break;
      case kDbgEndLocal:
      case kDbgRestartLocal: read_uleb(in); break;
      case kDbgSetFile:
        switches_file = true;
        index(RefKind::kString);
        break;
      default: break;
    }
  }
}

template <class OnIndex>
void for_each_debug_index(Bytes item, OnIndex on_index) {
  ByteReader in(item);
  walk_debug_item(
      in, [](uint32_t, uint32_t) { return true; }, on_index);
}

}  // namespace dexmill::dex
