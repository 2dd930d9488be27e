// Debug items that make each address a line, for the devices that show none without an item. All
// methods with one number of parameters share one.
#pragma once

#include <optional>
#include "formats/dex/program.h"

namespace dexmill::passes::lines {

class AddressTables {
 public:
  // Each is as long as pays for the program's methods.
  AddressTables(const dex::Program& program, uint32_t min_sdk, Arena& arena);

  // The line of address 0.
  uint32_t first_line() const { return needs_item_ ? 1 : 0; }
  // Nothing if a table of its own is smaller.
  std::optional<Bytes> item_for(size_t parameters, size_t units) const;

 private:
  struct Table {
    size_t units = 0;
    Bytes item;
  };

  bool needs_item_;
  std::vector<Table> tables_;  // By the number of parameters.
};

}  // namespace dexmill::passes::lines
