// Reads and rewrites the groups of one shard at a time, in one column.
//
// A group's value is a list of entries, each a digest and a payload. Several may have one digest:
// those are variants. When a job adds an entry, those that it used go first, and as many of the
// others follow as there is room for.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "scheduler/cache/job_cache.h"

namespace dexmill::scheduler {

// One for each thread. For each shard: `fetch`; then for each group `open`, `find` and `add`,
// `close`; then `store`.
class GroupStore {
 public:
  GroupStore(const JobCache& cache, storage::CacheColumn column) : cache_(cache), column_(column) {}

  // A job stores a group once for each wave in which some of its methods are optimized.
  void fetch(std::span<const uint32_t> groups, uint32_t wave = 0);
  void open(uint32_t position);  // Among those fetched.

  // Offers the payloads of this digest to `accept`, the latest first, until it gives true.
  template <class Accept>
  bool find(const Digest& digest, Accept accept) {
    // A group that has not changed is asked for in the order in which it was stored.
    if (expected_ < entries_.size() && offer(entries_[expected_], digest, accept)) return true;
    const size_t offered = expected_;
    for (const uint32_t index : entries_with(digest)) {
      if (index != offered && offer(entries_[index], digest, accept)) return true;
    }
    return false;
  }
  void add(const Digest& digest, Bytes payload);
  // Drops the entry that was just found, once another is added.
  void drop_found() { current_.pop_back(); }

  void close();
  void store();

 private:
  struct Entry {
    Digest digest{};
    Bytes payload;
    Bytes whole;  // As encoded.
    bool used = false;
  };

  template <class Accept>
  bool offer(Entry& entry, const Digest& digest, Accept& accept) {
    if (entry.digest != digest || !accept(entry.payload)) return false;
    entry.used = true;
    expected_ = &entry - entries_.data() + 1;
    current_.push_back(entry.whole);
    return true;
  }
  std::span<const uint32_t> entries_with(const Digest& digest);
  void copy_current();

  const JobCache& cache_;
  const storage::CacheColumn column_;

  // Of the shard.
  std::vector<uint32_t> groups_;
  std::vector<storage::CacheKey> keys_;
  std::vector<std::string> values_;
  std::vector<storage::CacheEntry> changed_;

  // Of the open group.
  uint32_t group_ = 0;
  std::vector<Entry> entries_;  // As stored.
  std::vector<uint32_t> by_digest_;
  size_t expected_ = 0;
  std::vector<Bytes> current_;  // The entries found since the last one was added.
  Buffer rewritten_;            // The new value so far. Empty until an entry is added.
};

}  // namespace dexmill::scheduler
