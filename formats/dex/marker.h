// The strings in which D8, R8 and L8 say how they made a file: `~~R8{"min-api":24,...}`.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "formats/dex/program.h"

namespace dexmill::dex {

struct Marker {
  std::string tool;              // "D8", "R8" or "L8".
  uint32_t min_api = 0;          // 0 if the marker does not say.
  std::string pg_map_id;         // Empty if the marker does not say.
  std::string compilation_mode;  // "debug", "release" or empty.
};

inline bool has_marker_prefix(std::string_view text) {
  return text.starts_with("~~D8{") || text.starts_with("~~R8{") || text.starts_with("~~L8{");
}

std::optional<Marker> parse_marker(std::string_view text);

// Those of all files, in order.
std::vector<Marker> markers_of(const Program& program);

}  // namespace dexmill::dex
