#include "formats/dex/write/used_ids.h"

#include <algorithm>

#include "formats/dex/write/reference_walk.h"

namespace dexmill::dex {
namespace {

using Walk = ReferenceWalk<References>;

void add_parts_of_ids(Walk& walk, const References& found) {
  for (const RefKind kind : Walk::kKindsWithParts) {
    for (const uint32_t id : found[kind].members()) walk.add_parts(kind, id);
  }
}

// Counts ids as they come, and can take the last ones back.
struct Tally {
  void insert(RefKind kind, uint32_t id) {
    if (references[kind].contains(id)) return;
    references.insert(kind, id);
    ++counts[size_t(kind)];
    recent.emplace_back(kind, id);
  }

  References references;
  ReferenceCounts counts{};
  std::vector<std::pair<RefKind, uint32_t>> recent;
};

}  // namespace

void IdSet::insert_all(const IdSet& other) {
  for (size_t word = 0; word < words_.size(); ++word) words_[word] |= other.words_[word];
}

std::vector<uint32_t> IdSet::members() const {
  std::vector<uint32_t> ids;
  ids.reserve(size());
  for (size_t word = 0; word < words_.size(); ++word) {
    for (uint64_t bits = words_[word]; bits != 0; bits &= bits - 1) {
      ids.push_back(word * kBits + std::countr_zero(bits));
    }
  }
  return ids;
}

uint32_t IdSet::size() const {
  uint32_t count = 0;
  for (uint64_t word : words_) count += std::popcount(word);
  return count;
}

void IdSet::prepare_ranks() {
  ranks_.assign(1, 0);
  for (uint64_t word : words_) ranks_.push_back(ranks_.back() + std::popcount(word));
}

References::References(const Symbols& symbols) {
  for (size_t kind = 0; kind < kRefKinds; ++kind) sets[kind].resize(symbols.count(RefKind(kind)));
}

void References::insert_all(const References& other) {
  for (size_t kind = 0; kind < kRefKinds; ++kind) sets[kind].insert_all(other.sets[kind]);
}

ReferenceCounts References::counts() const {
  ReferenceCounts counts{};
  std::ranges::transform(sets, counts.begin(), &IdSet::size);
  return counts;
}

References collect_references(const Symbols& symbols, const DexFile& file) {
  References found(symbols);
  Walk walk(symbols, found);
  for (StringId marker : file.markers) walk.add(marker);
  for (const Class& defined : file.classes) walk.add(defined);
  add_parts_of_ids(walk, found);
  return found;
}

IdSet startup_strings(const Symbols& symbols, const DexFile& file, const Startup& startup) {
  References found(symbols);
  Walk walk(symbols, found);
  for (const Class& defined : file.classes) {
    if (!startup.has(defined.type)) continue;
    walk.add_declarations(defined);
    for (const Method& method : defined.methods) {
      if (method.code != nullptr && startup.has(method.id)) walk.add_instructions(*method.code);
    }
  }
  add_parts_of_ids(walk, found);
  return std::move(found[RefKind::kString]);
}

FilledFile fill_file(const Symbols& symbols, std::span<const StringId> markers,
                     std::span<const Class> classes, const ReferenceCounts& limits) {
  Tally tally{References(symbols)};
  ReferenceWalk walk(symbols, tally);
  for (StringId marker : markers) walk.add(marker);
  size_t taken = 0;
  for (; taken < classes.size(); ++taken) {
    tally.recent.clear();
    walk.add(classes[taken]);
    // NOLINTNEXTLINE(modernize-loop-convert): the parts are appended as it goes.
    for (size_t at = 0; at < tally.recent.size(); ++at) {
      walk.add_parts(tally.recent[at].first, tally.recent[at].second);
    }
    if (std::ranges::equal(tally.counts, limits, std::less_equal())) continue;
    for (const auto& [kind, id] : tally.recent) tally.references[kind].erase(id);
    break;
  }
  return {taken, std::move(tally.references)};
}

}  // namespace dexmill::dex
