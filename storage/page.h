// One part of a long list.
#pragma once

#include <string>
#include <vector>

namespace dexmill::storage {

struct PageRequest {
  std::string cursor;  // Empty for the first page.
  size_t limit = 100;
};

template <class Item>
struct Page {
  std::vector<Item> items;
  std::string next_cursor;  // Empty on the last page.
};

}  // namespace dexmill::storage
