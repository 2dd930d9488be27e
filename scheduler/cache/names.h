// Names as the cache knows them. An id means nothing outside its job; a name's digest does.
#pragma once

#include <array>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <mutex>
#include <optional>
#include <span>
#include <vector>

#include "formats/dex/symbols.h"
#include "scheduler/cache/digest.h"
#include "support/parallel.h"

namespace dexmill::scheduler {

struct Name {
  dex::RefKind kind = dex::RefKind::kNone;
  uint32_t id = UINT32_MAX;

  bool operator==(const Name&) const = default;
};

// Of every name of a job. Safe on any thread.
class NameDigests {
 public:
  // Adds the names that are new since the last call. For a serial phase.
  void catch_up(const dex::Symbols& symbols, const ParallelFor& parallel_for);

  // That of a call site covers only its signature, which is all that a pass can see of it.
  const Digest& operator[](Name name) const { return digests_[size_t(name.kind)][name.id]; }

  // The first eight bytes of the digest.
  uint64_t short_digest(Name name) const;
  // Nothing if no name of the job has it, or several do.
  std::optional<uint32_t> find(dex::RefKind kind, uint64_t short_digest) const;

 private:
  Digest compute(const dex::Symbols& symbols, Name name) const;

  // Built when first needed: most names are found by their position in a NameList.
  struct Index {
    std::once_flag built;
    uint32_t count = 0;
    boost::unordered_flat_map<uint64_t, std::optional<uint32_t>> ids;
  };

  void extend_index(dex::RefKind kind) const;

  std::array<std::vector<Digest>, dex::kRefKinds> digests_;
  mutable std::array<Index, dex::kRefKinds> indices_;
};

// The distinct names of one method, in the order of their first use. Clears in constant time.
class NameList {
 public:
  explicit NameList(const dex::Symbols& symbols);

  void clear() { names_.clear(); }
  std::span<const Name> names() const { return names_; }

  std::optional<uint32_t> position_of(Name name) const {
    const uint32_t position = positions_[size_t(name.kind)][name.id];
    if (position < names_.size() && names_[position] == name) return position;
    return std::nullopt;
  }
  void add(Name name) {
    positions_[size_t(name.kind)][name.id] = names_.size();
    names_.push_back(name);
  }

 private:
  std::vector<Name> names_;
  std::array<std::vector<uint32_t>, dex::kRefKinds> positions_;  // Stale for other names.
};

}  // namespace dexmill::scheduler
