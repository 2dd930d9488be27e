// The grammar of a debug_info_item.
#pragma once

#include <cstdint>

#include "formats/dex/opcode.h"
#include "formats/dex/stream.h"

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
bool walk_debug_item(Cursor& in, OnPosition on_position, OnIndex on_index) {
  const auto index = [&](RefKind kind) {
    const uint8_t* start = in.position();
    if (const uint32_t plus_one = in.uleb())
      on_index(kind, plus_one - 1, Bytes(start, in.position()));
  };
  bool switches_file = false;
  uint32_t pc = 0;
  uint32_t line = in.uleb();
  for (uint32_t names = in.uleb(); names > 0 && in.ok(); --names) index(RefKind::kString);
  while (true) {
    const uint8_t opcode = in.read<uint8_t>();
    if (opcode >= kDbgFirstSpecial) {
      pc += (opcode - kDbgFirstSpecial) / kDbgLineRange;
      line += (opcode - kDbgFirstSpecial) % kDbgLineRange + kDbgLineBase;
      if (!on_position(pc, line)) return switches_file;
      continue;
    }
    switch (opcode) {
      case kDbgEnd: return switches_file;
      case kDbgAdvancePc: pc += in.uleb(); break;
      case kDbgAdvanceLine: line += in.sleb(); break;
      case kDbgStartLocal:
      case kDbgStartLocalExtended:
        in.uleb();
        index(RefKind::kString);
        index(RefKind::kType);
        if (opcode == kDbgStartLocalExtended) index(RefKind::kString);
        break;
      case kDbgEndLocal:
      case kDbgRestartLocal: in.uleb(); break;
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
  Cursor in(item);
  walk_debug_item(
      in, [](uint32_t, uint32_t) { return true; }, on_index);
}

}  // namespace dexmill::dex
