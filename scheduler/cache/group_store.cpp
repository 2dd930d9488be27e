#include "scheduler/cache/group_store.h"

#include <algorithm>
#include <numeric>

#include "formats/dex/leb128.h"

namespace dexmill::scheduler {
namespace {

// Room for the entries of other branches and apps: this many for each method or class of a group.
constexpr size_t kOthersPerEntry = 3;

}  // namespace

void GroupStore::fetch(std::span<const uint32_t> groups, uint32_t wave) {
  groups_.assign(groups.begin(), groups.end());
  keys_.clear();
  for (const uint32_t group : groups) {
    keys_.push_back(cache_.group_key(column_, cache_.work().groups[group], wave));
  }
  values_ = cache_.store().get(column_, keys_);
}

void GroupStore::open(uint32_t position) {
  group_ = position;
  entries_.clear();
  by_digest_.clear();
  expected_ = 0;
  current_.clear();
  rewritten_.clear();
  for (ByteReader in(as_bytes(values_[group_])); !in.at_end();) {
    const Bytes before = in.rest();
    const auto digest = in.read<Digest>();
    const Bytes payload = in.take(dex::read_uleb(in));
    if (in.ok()) entries_.push_back({digest, payload, dex::read_since(before, in)});
  }
}

std::span<const uint32_t> GroupStore::entries_with(const Digest& digest) {
  const auto digest_at = [this](uint32_t index) -> const Digest& { return entries_[index].digest; };
  if (by_digest_.empty()) {
    by_digest_.resize(entries_.size());
    std::iota(by_digest_.begin(), by_digest_.end(), 0);
    std::ranges::stable_sort(by_digest_, {}, digest_at);
  }
  return std::ranges::equal_range(by_digest_, digest, {}, digest_at);
}

void GroupStore::copy_current() {
  for (const Bytes entry : current_) ByteWriter(rewritten_).bytes(entry);
  current_.clear();
}

void GroupStore::add(const Digest& digest, Bytes payload) {
  copy_current();
  ByteWriter(rewritten_).bytes(digest);
  dex::append_uleb(rewritten_, payload.size());
  ByteWriter(rewritten_).bytes(payload);
}

void GroupStore::close() {
  if (rewritten_.empty()) return;
  copy_current();
  const Group& group = cache_.work().groups[groups_[group_]];
  const IndexRange range = column_ == storage::CacheColumn::kCode ? group.methods : group.classes;
  size_t room = kOthersPerEntry * (range.end - range.first);
  for (const Entry& entry : entries_) {
    if (entry.used || room == 0) continue;
    ByteWriter(rewritten_).bytes(entry.whole);
    --room;
  }
  changed_.push_back({keys_[group_], std::string(as_text(rewritten_))});
}

void GroupStore::store() {
  cache_.store().put(column_, changed_);
  changed_.clear();
}

}  // namespace dexmill::scheduler
