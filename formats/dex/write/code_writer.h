// A file's code items and debug items.
#pragma once

#include <vector>

#include "formats/dex/assembler.h"
#include "formats/dex/write/id_tables.h"
#include "formats/dex/write/item_pool.h"

namespace dexmill::dex {

class CodeWriter {
 public:
  CodeWriter(const Symbols& symbols, const IdTables& tables, uint32_t min_sdk)
      : symbols_(symbols), tables_(tables), min_sdk_(min_sdk) {}

  // Gives an item of `code_items`. The error names the method.
  Result<ItemId> add(const Method& method);

  ItemPool code_items{ItemType::kCode};
  ItemPool debug_items{ItemType::kDebugInfo};

 private:
  // What relocating a method's instructions came across.
  struct Findings {
    bool string_too_narrow = false;
    bool string_too_wide = false;
    bool calls_super = false;
  };

  Findings relocate(const Code& code);
  Result<ItemId> add_relocated(const Code& code, Findings findings);
  ItemId add_debug_item(const Code& code);

  const Symbols& symbols_;
  const IdTables& tables_;
  uint32_t min_sdk_;
  std::vector<uint16_t> units_;  // Those last relocated.
  boost::unordered_flat_map<const uint8_t*, ItemId> shared_debug_items_;
  Assembler assembler_;
  Buffer refitted_debug_;
};

}  // namespace dexmill::dex
