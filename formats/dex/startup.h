// What an app runs as it starts, and how many pages of its DEX files that reads.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/dex/program.h"

namespace dexmill::dex {

class IdSet;

struct Startup {
  bool empty() const { return order.empty(); }
  bool has(TypeId type) const { return type.index < classes.size() && classes[type.index]; }
  bool has(MethodId id) const { return id.index < methods.size() && methods[id.index]; }

  std::vector<TypeId> order;  // Its classes, those that the profile names first.
  std::vector<bool> classes;
  std::vector<bool> methods;
};

// Of the class data of startup classes, the code of startup methods, and the strings that loading
// the former and running the latter look at. The format fixes the order of the id tables, so they
// are left out.
struct StartupPages {
  static constexpr uint64_t kPageBytes = 4096;

  uint64_t pages = 0;
  uint64_t fewest = 0;  // If those bytes had nothing between them.
};

// `ids` are the job's ids by the file's indices, and `strings` are from `startup_strings`.
StartupPages count_startup_pages(Bytes container, uint64_t header_offset, const IndexMap& ids,
                                 const Startup& startup, const IdSet& strings);

}  // namespace dexmill::dex
