#include "formats/dex/write/item_pool.h"

#include <algorithm>

namespace dexmill::dex {
namespace {

bool is_aligned(ItemType type) {
  return type < ItemType::kClassData || type == ItemType::kCode ||
         type == ItemType::kAnnotationsDirectory;
}

}  // namespace

void ItemPool::reserve(size_t items, size_t bytes) {
  items_.reserve(items);
  bytes_.reserve(bytes);
}

void ItemPool::link(const ItemPool& target, ItemId item) {
  if (item) {
    links_.push_back({&target, item, ItemId(items_.size()), uint32_t(bytes_.size() - next_start_)});
  }
  // The id stands in for the offset, so that items with different links differ.
  ByteWriter(bytes_).u32(item ? item.index + 1 : 0);
}

ItemId ItemPool::finish_unique() {
  const size_t start = std::exchange(next_start_, bytes_.size());
  return items_.add({uint32_t(start), uint32_t(next_start_ - start)});
}

ItemId ItemPool::finish_shared() {
  const std::string_view item = as_text(bytes_).substr(next_start_);
  const ItemId next(items_.size());
  const ItemId earlier =
      by_hash_.try_emplace(std::hash<std::string_view>()(item), next).first->second;
  if (earlier == next || as_text(bytes(earlier)) != item) return finish_unique();
  bytes_.resize(next_start_);
  while (!links_.empty() && links_.back().user == next) links_.pop_back();
  return earlier;
}

MapItem ItemPool::place(Buffer& file, Order order) {
  std::vector<ItemId> sequence(items_.size());
  for (size_t at = 0; at < sequence.size(); ++at) sequence[at] = ItemId(at);
  if (order == Order::kContent) {
    std::ranges::stable_sort(sequence, {}, [this](ItemId item) { return as_text(bytes(item)); });
  }
  if (is_aligned(type_) && !sequence.empty()) {
    // The last item needs no padding, so that place goes to one that would need the most.
    const auto padding = [this](ItemId item) { return -items_[item].size % 4; };
    const auto most = std::ranges::max_element(sequence.rbegin(), sequence.rend(), {}, padding);
    std::rotate(sequence.rbegin(), most, most + 1);
  }
  for (ItemId item : sequence) {
    if (is_aligned(type_)) align4(file);
    items_[item].offset = file.size();
    ByteWriter(file).bytes(bytes(item));
  }
  return {.type = type_, .section = {uint32_t(size()), sequence.empty() ? 0 : offset(sequence[0])}};
}

void ItemPool::resolve_links(Buffer& file) const {
  for (const Link& link : links_) {
    const uint32_t target = link.pool->offset(link.target);
    std::memcpy(&file[offset(link.user) + link.position], &target, sizeof(target));
  }
}

}  // namespace dexmill::dex
