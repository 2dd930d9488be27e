// One section's items, collected before their offsets are known.
#pragma once

#include <boost/unordered/unordered_flat_map.hpp>
#include <cstdint>
#include <vector>

#include "formats/dex/layout.h"
#include "support/byte_io.h"
#include "support/id.h"

namespace dexmill::dex {

using ItemId = Id<struct ItemTag>;

class ItemPool {
 public:
  explicit ItemPool(ItemType type) : type_(type) {}

  void reserve(size_t items, size_t bytes);

  // The next item is what is appended to this.
  Buffer& buffer() { return bytes_; }
  const Buffer& buffer() const { return bytes_; }
  // Appends the 32-bit offset that an item will have; 0 for "none".
  void link(const ItemPool& target, ItemId item);
  ItemId finish_unique();
  // Gives an earlier item instead, if one is equal.
  ItemId finish_shared();

  size_t size() const { return items_.size(); }
  Bytes bytes(ItemId item) const {
    return Bytes(bytes_).subspan(items_[item].start, items_[item].size);
  }

  // Appends the items to the file, in the order in which they came or in that of their bytes.
  enum class Order : uint8_t { kFirstUse, kContent };
  MapItem place(Buffer& file, Order order = Order::kFirstUse);
  uint32_t offset(ItemId item) const { return item ? items_[item].offset : 0; }
  // Once every pool that this one links to is placed.
  void resolve_links(Buffer& file) const;

 private:
  struct Item {
    uint32_t start = 0;
    uint32_t size = 0;
    uint32_t offset = 0;
  };
  struct Link {
    const ItemPool* pool = nullptr;
    ItemId target;
    ItemId user;
    uint32_t position = 0;  // Within the user.
  };

  ItemType type_;
  Buffer bytes_;
  size_t next_start_ = 0;
  IdVector<ItemId, Item> items_;
  std::vector<Link> links_;
  boost::unordered_flat_map<size_t, ItemId> by_hash_;
};

inline void align4(Buffer& out) { out.resize((out.size() + 3) / 4 * 4); }

}  // namespace dexmill::dex
