// The ids that a file's classes use.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "formats/dex/program.h"

namespace dexmill::dex {

// A bit per id, not a word: a job may have many files, each with few of its ids.
class IdSet {
 public:
  void resize(size_t ids) { words_.resize(ids / kBits + 1); }
  void insert(uint32_t id) { words_[id / kBits] |= uint64_t{1} << id % kBits; }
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

struct References {
  std::array<IdSet, kRefKinds> sets;

  IdSet& operator[](RefKind kind) { return sets[size_t(kind)]; }
  const IdSet& operator[](RefKind kind) const { return sets[size_t(kind)]; }
};

// With all that those ids name in turn, and the file's markers.
References collect_references(const Symbols& symbols, const DexFile& file);

}  // namespace dexmill::dex
