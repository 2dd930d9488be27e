#include "formats/dex/write/id_tables.h"

#include <algorithm>
#include <utility>

namespace dexmill::dex {

// The reader hands out ids in the format's order, so only those added later need sorting.
template <class KeyOf, class Less>
void IdTables::order(RefKind kind, KeyOf key_of, Less less) {
  references_[kind].prepare_ranks();
  const std::vector<uint32_t> members = references_[kind].members();
  using Entry = std::pair<decltype(key_of(0)), uint32_t>;
  std::vector<Entry> entries(members.size());
  for (uint32_t rank = 0; rank < members.size(); ++rank)
    entries[rank] = {key_of(members[rank]), rank};

  const auto unsorted = std::ranges::is_sorted_until(entries, less, &Entry::first);
  std::ranges::sort(unsorted, entries.end(), less, &Entry::first);
  std::ranges::inplace_merge(entries, unsorted, less, &Entry::first);

  ids_[size_t(kind)].resize(members.size());
  indices_[size_t(kind)].resize(members.size());
  for (uint32_t index = 0; index < entries.size(); ++index) {
    ids_[size_t(kind)][index] = members[entries[index].second];
    indices_[size_t(kind)][entries[index].second] = index;
  }
}

IdTables::IdTables(const Symbols& symbols, References references)
    : references_(std::move(references)) {
  const auto order_by_number = [this](RefKind kind, auto number_of) {
    order(kind, number_of, std::less());
  };
  const auto member_key = [this](TypeId owner, StringId name, uint32_t type_or_proto) {
    return uint64_t{index(owner)} << 48 | uint64_t{index(name)} << 16 | type_or_proto;
  };
  const auto proto_less = [this](const Proto* left, const Proto* right) {
    const auto type_less = [this](TypeId a, TypeId b) { return a != b && index(a) < index(b); };
    if (left->result != right->result) return type_less(left->result, right->result);
    return std::ranges::lexicographical_compare(left->parameters, right->parameters, type_less);
  };

  order(
      RefKind::kString, [](uint32_t id) { return StringId(id); },
      [&](StringId left, StringId right) { return symbols.precedes(left, right); });
  order_by_number(RefKind::kType,
                  [&](uint32_t id) { return index(symbols.descriptor_id(TypeId(id))); });
  order(
      RefKind::kProto, [&](uint32_t id) { return &symbols.proto(ProtoId(id)); }, proto_less);
  order_by_number(RefKind::kField, [&](uint32_t id) {
    const FieldRef& field = symbols.field(FieldId(id));
    return member_key(field.owner, field.name, index(field.type));
  });
  order_by_number(RefKind::kMethod, [&](uint32_t id) {
    const MethodRef& method = symbols.method(MethodId(id));
    return member_key(method.owner, method.name, index(method.proto));
  });
  // The format prescribes no order for these.
  for (RefKind kind : {RefKind::kMethodHandle, RefKind::kCallSite}) {
    order_by_number(kind, [](uint32_t id) { return id; });
  }
}

}  // namespace dexmill::dex
