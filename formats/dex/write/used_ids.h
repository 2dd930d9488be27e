// The ids that a file's classes use.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

#include "formats/dex/program.h"
#include "formats/dex/startup.h"

namespace dexmill::dex {

// A bit per id, not a word: a job may have many files, each with few of its ids.
class IdSet {
 public:
  void resize(size_t ids) { words_.resize(ids / kBits + 1); }
  void insert(uint32_t id) { words_[id / kBits] |= uint64_t{1} << id % kBits; }
  void erase(uint32_t id) { words_[id / kBits] &= ~(uint64_t{1} << id % kBits); }
  bool contains(uint32_t id) const { return (words_[id / kBits] >> id % kBits & 1) != 0; }
  void insert_all(const IdSet& other);

  std::vector<uint32_t> members() const;  // Rising.
  uint32_t size() const;

  // After `prepare_ranks`: the position of a member among `members`.
  uint32_t rank(uint32_t id) const {
    const uint64_t lower = words_[id / kBits] & ((uint64_t{1} << id % kBits) - 1);
    return ranks_[id / kBits] + std::popcount(lower);
  }
  void prepare_ranks();

 private:
  static constexpr uint32_t kBits = 64;

  std::vector<uint64_t> words_;
  std::vector<uint32_t> ranks_;  // Of each word's first member.
};

// How many ids there are of each RefKind.
using ReferenceCounts = std::array<uint32_t, kRefKinds>;

struct References {
  References() = default;
  explicit References(const Symbols& symbols);  // With room for all of them.

  IdSet& operator[](RefKind kind) { return sets[size_t(kind)]; }
  const IdSet& operator[](RefKind kind) const { return sets[size_t(kind)]; }
  void insert(RefKind kind, uint32_t id) { sets[size_t(kind)].insert(id); }
  void insert_all(const References& other);
  ReferenceCounts counts() const;

  std::array<IdSet, kRefKinds> sets;
};

// With all that those ids name in turn, and the file's markers.
References collect_references(const Symbols& symbols, const DexFile& file);

// The strings that loading the file's startup classes and running their startup methods look at.
IdSet startup_strings(const Symbols& symbols, const DexFile& file, const Startup& startup);

struct FilledFile {
  size_t classes = 0;
  References references;  // Theirs, as `collect_references` gives them.
};
// How many of `classes`, from the first on, fit in one file.
FilledFile fill_file(const Symbols& symbols, std::span<const StringId> markers,
                     std::span<const Class> classes, const ReferenceCounts& limits);

}  // namespace dexmill::dex
