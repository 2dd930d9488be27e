// The indices that the job's ids have in one output file.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "formats/dex/write/used_ids.h"

namespace dexmill::dex {

class IdTables {
 public:
  // The references must fit the format's limits.
  IdTables(const Symbols& symbols, References references);

  // The job's ids, by index.
  std::span<const uint32_t> ids(RefKind kind) const { return ids_[size_t(kind)]; }

  // The id must be among the references.
  uint32_t index(RefKind kind, uint32_t id) const {
    return indices_[size_t(kind)][references_[kind].rank(id)];
  }
  uint32_t index(StringId id) const { return index(RefKind::kString, id.index); }
  uint32_t index(TypeId id) const { return index(RefKind::kType, id.index); }
  uint32_t index(ProtoId id) const { return index(RefKind::kProto, id.index); }
  uint32_t index(FieldId id) const { return index(RefKind::kField, id.index); }
  uint32_t index(MethodId id) const { return index(RefKind::kMethod, id.index); }

 private:
  template <class KeyOf, class Less>
  void order(RefKind kind, KeyOf key_of, Less less);

  References references_;
  std::array<std::vector<uint32_t>, kRefKinds> ids_;
  std::array<std::vector<uint32_t>, kRefKinds> indices_;  // By rank among the references.
};

}  // namespace dexmill::dex
