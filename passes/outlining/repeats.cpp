#include "passes/outlining/repeats.h"

#include <algorithm>
#include <bit>

#include "passes/outlining/costs.h"

namespace dexmill::passes::outlining {
namespace {

// Few enough tokens that a shard's table stays in the cache.
constexpr size_t kTokensPerShard = 4096;
constexpr uint32_t kLongRepeat = 8;
constexpr uint32_t kCrowd = 10'000;

struct Window {
  uint64_t hash = 0;
  uint32_t start = 0;
  uint32_t units = 0;
  uint32_t own_units = 0;
  uint32_t slot = 0;
};

struct Tally {
  uint64_t hash = 0;
  uint32_t count = 0;
  int32_t saved_units = 0;  // At the very most.
};

// Lengthens all windows by a token at a time, and drops each once it is like no other.
void grow(std::span<const Token> tokens, std::vector<Window>& windows,
          std::span<uint64_t> lengths) {
  constexpr int32_t kEnough = 1 << 30;
  std::vector<Tally> table;
  for (uint32_t length = 0; length < kMaxOperations && !windows.empty(); ++length) {
    table.assign(std::bit_ceil(windows.size() * 3 / 2 + 1), {});
    const size_t mask = table.size() - 1;
    size_t kept = 0;
    for (Window window : windows) {
      const Token& token = tokens[window.start + length];
      if (token.hash == 0) continue;
      window.hash = mix(window.hash, token.hash);
      window.units += token.units;
      window.own_units += token.own_units;
      size_t slot = window.hash & mask;
      while (table[slot].count != 0 && table[slot].hash != window.hash) slot = (slot + 1) & mask;
      Tally& tally = table[window.slot = slot];
      tally.hash = window.hash;
      ++tally.count;
      tally.saved_units =
          std::min(kEnough, tally.saved_units + std::max(0, int32_t(window.units) - kCallUnits));
      windows[kept++] = window;
    }
    windows.resize(kept);
    std::erase_if(windows, [&](const Window& window) { return table[window.slot].count < 2; });
    for (const Window& window : windows) {
      if (table[window.slot].saved_units > int32_t(window.own_units) + kMethodBytes / 2) {
        lengths[window.start] |= uint64_t{1} << length;
      }
      if (length == kLongRepeat && table[window.slot].count > kCrowd)
        lengths[window.start] |= kCrowded;
    }
  }
}

}  // namespace

std::vector<uint64_t> find_repeats(std::span<const Token> tokens, const ParallelFor& parallel_for) {
  std::vector<std::vector<uint32_t>> shards(std::bit_ceil(tokens.size() / kTokensPerShard + 1));
  for (uint32_t start = 0; start < tokens.size(); ++start) {
    if (const uint32_t hash = tokens[start].hash)
      shards[hash & (shards.size() - 1)].push_back(start);
  }
  std::vector<uint64_t> lengths(tokens.size());
  parallel_for(shards.size(), [&](size_t shard) {
    std::vector<Window> windows;
    windows.reserve(shards[shard].size());
    for (const uint32_t start : shards[shard]) windows.push_back({.start = start});
    grow(tokens, windows, lengths);
  });
  return lengths;
}

}  // namespace dexmill::passes::outlining
