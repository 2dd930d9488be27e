// A file's annotations, static values and call sites.
#pragma once

#include <span>

#include "formats/dex/encoded_value.h"
#include "formats/dex/write/id_tables.h"
#include "formats/dex/write/item_pool.h"

namespace dexmill::dex {

// A class's member and its index in the output. Lists of these are in the order of the indices.
template <class Member>
struct Indexed {
  uint32_t index = 0;
  const Member* member = nullptr;
};

// Each `add_` gives "none" if there is nothing to write.
class ValueWriter {
 public:
  ValueWriter(const Symbols& symbols, const IdTables& tables)
      : symbols_(symbols), tables_(tables) {}

  // In order, and before any static values.
  ItemId add_call_site(CallSiteId site);
  ItemId add_static_values(const Class& defined, std::span<const Indexed<Field>> fields);
  ItemId add_directory(const Class& defined, std::span<const Indexed<Field>> fields,
                       std::span<const Indexed<Method>> methods);

  ItemPool arrays{ItemType::kEncodedArray};
  ItemPool annotations{ItemType::kAnnotation};
  ItemPool sets{ItemType::kAnnotationSet};
  ItemPool set_lists{ItemType::kAnnotationSetList};
  ItemPool directories{ItemType::kAnnotationsDirectory};

 private:
  void append_relocated(Encoding encoding, const Encoded& encoded, Buffer& out) const;
  ItemId add_annotation(const Annotation& annotation);
  ItemId add_set(AnnotationSet set);
  ItemId add_set_list(std::span<const AnnotationSet> list);

  const Symbols& symbols_;
  const IdTables& tables_;
  boost::unordered_flat_map<const Annotation*, ItemId> added_annotations_;
  const uint8_t* last_call_site_ = nullptr;
};

}  // namespace dexmill::dex
