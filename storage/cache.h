// Work that one job leaves for the next. Anything in it may vanish, and nothing in it can fail a
// job: a damaged entry is a miss, and a damaged database starts again empty.
#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "support/result.h"

namespace dexmill::storage {

enum class CacheColumn : uint8_t { kSummaries, kCode };

// The first half of a SHA-256.
using CacheKey = std::array<uint8_t, 16>;

struct CacheEntry {
  CacheKey key{};
  std::string value;
};

// Safe on any thread.
class Cache {
 public:
  static constexpr uint64_t kDefaultMaxBytes = uint64_t{4} << 30;

  // `folder` is the cache's own, and is made if need be. Fails only if that is impossible.
  // While another process has it open, this one reads but does not write.
  // Beyond `max_bytes`, what was used longest ago is dropped.
  static Result<std::unique_ptr<Cache>> open(const std::filesystem::path& folder,
                                             uint64_t max_bytes = kDefaultMaxBytes);
  ~Cache();  // Saves what is still in memory.

  // One value for each key; empty for a miss.
  std::vector<std::string> get(CacheColumn column, std::span<const CacheKey> keys);
  void put(CacheColumn column, std::span<const CacheEntry> entries);

  // Starts to save what is in memory, which a crash would lose. A server calls it after a job.
  void save();

  // Why `put` does nothing, as a warning for the user. Empty if it works.
  const std::string& read_only_reason() const;

 private:
  struct State;
  explicit Cache(std::unique_ptr<State> state);

  std::unique_ptr<State> state_;
};

}  // namespace dexmill::storage
