#include "formats/dex/symbols.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <vector>

#include "support/arena.h"

namespace dexmill::dex {
namespace {

struct Signature {
  TypeId result;
  std::span<const TypeId> parameters;

  bool operator==(const Signature& other) const {
    return result == other.result && std::ranges::equal(parameters, other.parameters);
  }
};

// The map mixes the bits again, so these need only keep keys apart.
struct Hash {
  static size_t combine(size_t seed, uint32_t value) { return seed * 0x9e3779b97f4a7c15 + value; }

  size_t operator()(std::string_view text) const { return std::hash<std::string_view>()(text); }
  size_t operator()(const Signature& signature) const {
    size_t hash = signature.result.index + 1;
    for (TypeId type : signature.parameters) hash = combine(hash, type.index + 1);
    return hash;
  }
  size_t operator()(const FieldRef& field) const {
    return combine(combine(field.owner.index, field.name.index), field.type.index);
  }
  size_t operator()(const MethodRef& method) const {
    return combine(combine(method.owner.index, method.name.index), method.proto.index);
  }
  size_t operator()(const MethodHandle& handle) const {
    return combine(handle.kind, handle.member);
  }
};

template <class Key, class Value>
using Map = boost::unordered_flat_map<Key, Value, Hash>;

template <class Key, class Value>
Value find_in(const Map<Key, Value>& map, const Key& key) {
  const auto found = map.find(key);
  return found == map.end() ? Value() : found->second;
}

template <class Key, class Value>
Value intern_in(Map<Key, Value>& map, IdVector<Value, Key>& table, const Key& key) {
  const auto [entry, added] = map.try_emplace(key, table.size());
  if (added) table.push_back(key);
  return entry->second;
}

// Finds fields or methods. The input's come in order, so they need only the start of each class's
// run, which is smaller than a hash table and keeps a class's members together in memory.
template <class Ref, class Id>
class MemberIndex {
 public:
  Id find(const IdVector<Id, Ref>& table, const Ref& key) const {
    if (key.owner.index < starts_.size()) {
      const auto first = table.begin() + starts_[key.owner.index];
      const auto end =
          table.begin() +
          (key.owner.index + 1 < starts_.size() ? starts_[key.owner.index + 1] : sorted_);
      const auto found = std::lower_bound(first, end, key);
      if (found != end && *found == key) return Id(found - table.begin());
    }
    return others_.empty() ? Id() : find_in(others_, key);
  }

  Id intern(IdVector<Id, Ref>& table, const Ref& key) {
    if (sorted_ == table.size() && (table.empty() || table.back() < key)) {
      starts_.resize(key.owner.index + 1, sorted_++);
      return table.add(key);
    }
    const Id known =
        !table.empty() && table.back() == key ? Id(table.size() - 1) : find(table, key);
    return known ? known : intern_in(others_, table, key);
  }

 private:
  std::vector<uint32_t> starts_;  // By owner.
  uint32_t sorted_ = 0;
  Map<Ref, Id> others_;
};

char shorty_letter(std::string_view descriptor) {
  return descriptor.size() == 1 ? descriptor[0] : 'L';
}

}  // namespace

struct Symbols::Index {
  Arena arena;
  Map<std::string_view, StringId> strings;
  Map<Signature, ProtoId> protos;
  MemberIndex<FieldRef, FieldId> fields;
  MemberIndex<MethodRef, MethodId> methods;
  Map<MethodHandle, MethodHandleId> method_handles;
};

Symbols::Symbols() : index_(std::make_unique<Index>()) {}
Symbols::Symbols(Symbols&&) noexcept = default;
Symbols& Symbols::operator=(Symbols&&) noexcept = default;
Symbols::~Symbols() = default;

size_t Symbols::count(RefKind kind) const {
  const std::array<size_t, kRefKinds> counts = {
      strings_.size(), types_.size(),          protos_.size(),    fields_.size(),
      methods_.size(), method_handles_.size(), call_sites_.size()};
  return counts[size_t(kind)];
}

void Symbols::reserve(RefKind kind, size_t count) {
  switch (kind) {
    case RefKind::kString: return index_->strings.reserve(count);
    case RefKind::kProto: return index_->protos.reserve(count);
    case RefKind::kField: return fields_.reserve(count);
    case RefKind::kMethod: return methods_.reserve(count);
    default: return;
  }
}

StringId Symbols::find_string(std::string_view text) const {
  return find_in(index_->strings, text);
}

TypeId Symbols::find_type(std::string_view descriptor) const {
  const StringId id = find_string(descriptor);
  return id ? type_of_string_[id] : TypeId();
}

ProtoId Symbols::find_proto(TypeId result, std::span<const TypeId> parameters) const {
  return find_in(index_->protos, Signature{result, parameters});
}

FieldId Symbols::find_field(const FieldRef& field) const {
  return index_->fields.find(fields_, field);
}

MethodId Symbols::find_method(const MethodRef& method) const {
  return index_->methods.find(methods_, method);
}

StringId Symbols::intern_string(std::string_view text) {
  if (const StringId known = find_string(text)) return known;
  return intern_borrowed_string(index_->arena.copy_text(text));
}

StringId Symbols::intern_borrowed_string(std::string_view text) {
  const StringId id = intern_in(index_->strings, strings_, text);
  if (id.index < type_of_string_.size()) return id;
  type_of_string_.emplace_back();
  if (text == "<init>") constructor_name_ = id;
  const bool extends_order =
      id.index == sorted_strings_ &&
      (id.index == 0 || text_precedes(strings_[StringId(id.index - 1)], text));
  if (extends_order) ++sorted_strings_;
  return id;
}

TypeId Symbols::intern_type(std::string_view descriptor) {
  return intern_type(intern_string(descriptor));
}

TypeId Symbols::intern_type(StringId descriptor) {
  if (const TypeId known = type_of_string_[descriptor]) return known;
  const std::string_view name = text(descriptor);
  components_.push_back(name.starts_with('[') ? intern_type(intern_borrowed_string(name.substr(1)))
                                              : TypeId());
  descriptors_.push_back(name);
  letters_.push_back(name.empty() ? '\0' : name[0]);
  return type_of_string_[descriptor] = types_.add(descriptor);
}

ProtoId Symbols::intern_proto(TypeId result, std::span<const TypeId> parameters) {
  if (const ProtoId known = find_proto(result, parameters)) return known;
  std::string shorty(1, shorty_letter(descriptor(result)));
  for (TypeId type : parameters) shorty += shorty_letter(descriptor(type));
  const std::span<const TypeId> kept = index_->arena.copy(parameters);
  const ProtoId id = protos_.add({result, kept, intern_string(shorty)});
  index_->protos.emplace(Signature{result, kept}, id);
  return id;
}

FieldId Symbols::intern_field(const FieldRef& field) {
  return index_->fields.intern(fields_, field);
}

MethodId Symbols::intern_method(const MethodRef& method) {
  return index_->methods.intern(methods_, method);
}

MethodHandleId Symbols::intern_method_handle(const MethodHandle& handle) {
  return intern_in(index_->method_handles, method_handles_, handle);
}

}  // namespace dexmill::dex
