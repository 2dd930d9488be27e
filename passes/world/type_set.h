#pragma once

#include <span>
#include <vector>

#include "formats/dex/symbols.h"

namespace dexmill::passes {

// A set of types that is emptied in constant time.
class TypeSet {
 public:
  explicit TypeSet(size_t types) : stamps_(types) {}

  void clear() {
    ++stamp_;
    members_.clear();
  }
  void insert(dex::TypeId type) {
    if (stamps_[type] != stamp_) members_.push_back(type);
    stamps_[type] = stamp_;
  }
  bool contains(dex::TypeId type) const { return stamps_[type] == stamp_; }
  std::span<const dex::TypeId> members() const { return members_; }
  size_t size() const { return members_.size(); }
  dex::TypeId operator[](size_t position) const { return members_[position]; }  // As inserted.

 private:
  IdVector<dex::TypeId, uint32_t> stamps_;
  uint32_t stamp_ = 1;
  std::vector<dex::TypeId> members_;
};

}  // namespace dexmill::passes
