// Lays out one DEX file, alone or within a container.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "formats/dex/write/code_writer.h"
#include "formats/dex/write/value_writer.h"
#include "formats/dex/writer.h"

namespace dexmill::dex {

// A file's string ids and string data. Those of a container's last file serve all of its files.
using StringSections = std::array<MapItem, 2>;

// The steps go in the order in which they are declared.
class FileWriter {
 public:
  FileWriter(const Symbols& symbols, const DexFile& file, References references,
             const Startup& startup, uint32_t min_sdk);

  // These two may run at the same time.
  Status encode_code();
  void encode_values();

  // Appends the file to `out`, leaving room for its header and map.
  void place(Buffer& out, bool with_strings);
  const StringSections& string_sections() const { return string_sections_; }

  // Once `out` has its final size: fills in the header and the map.
  WrittenTables seal(Buffer& out, const StringSections& strings);

 private:
  // A class's members are consecutive in `fields_` and `methods_`.
  struct ClassPlan {
    std::span<const Indexed<Field>> fields;
    std::span<const Indexed<Method>> methods;
    ItemId interfaces;
    ItemId directory;
    ItemId static_values;
    ItemId data;
  };

  ItemId add_type_list(std::span<const TypeId> types);
  ItemId add_class_data(const ClassPlan& plan);
  size_t expected_size() const;
  void place_string(Buffer& out, size_t index) const;
  void place_strings(Buffer& out);
  void write_id_tables(Buffer& out) const;
  void add_section(const MapItem& section);
  Section section(ItemType type) const;

  const Symbols& symbols_;
  const DexFile& file_;
  const Startup& startup_;
  IdSet startup_strings_;
  IdTables tables_;
  CodeWriter code_;
  ValueWriter values_;
  ItemPool type_lists_{ItemType::kTypeList};
  ItemPool class_data_{ItemType::kClassData};

  std::vector<Indexed<Field>> fields_;
  std::vector<Indexed<Method>> methods_;
  std::vector<ItemId> code_items_;  // Of each of `methods_`.
  std::vector<ClassPlan> classes_;
  std::vector<ItemId> parameter_lists_;
  std::vector<ItemId> call_sites_;

  std::vector<MapItem> map_;  // Without the string sections.
  StringSections string_sections_{{{ItemType::kStringId}, {ItemType::kStringData}}};
  uint32_t start_ = 0;
  uint32_t data_start_ = 0;
  uint32_t end_ = 0;
};

}  // namespace dexmill::dex
