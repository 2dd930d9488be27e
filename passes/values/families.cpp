#include "passes/values/families.h"

#include <boost/unordered/unordered_flat_map.hpp>
#include <numeric>

namespace dexmill::passes::values {

using dex::MethodId;
using dex::TypeId;
using linking::is_virtual;
using linking::Origin;

Families::Families(const ProgramFacts::Tables& tables)
    : tables_(tables),
      hierarchy_(tables.hierarchy),
      definitions_(hierarchy_.symbols().method_count()),
      heads_(definitions_.size()),
      selectors_(definitions_.size()),
      starts_(definitions_.size() + 1),
      meets_library_(definitions_.size()) {
  number_selectors();
  for (const TypeId type : hierarchy_.app_classes()) join_within(type);
  list_members();
  for (MethodId id(0); id.index < definitions_.size(); ++id.index) definitions_[id] = resolve(id);
}

void Families::number_selectors() {
  boost::unordered_flat_map<uint64_t, uint32_t> numbers;
  for (const TypeId type : hierarchy_.app_classes()) {
    for (const dex::Method& method : hierarchy_.node(type).definition->methods) {
      heads_[method.id] = method.id;
      if (!is_virtual(method.flags)) continue;
      const dex::MethodRef& name = hierarchy_.symbols().method(method.id);
      const uint64_t key = uint64_t{name.name.index} << 32 | name.proto.index;
      selectors_[method.id] = numbers.try_emplace(key, numbers.size()).first->second;
    }
  }
  slots_.resize(numbers.size());
}

bool Families::may_inherit_from_outside(TypeId type) const {
  if ((hierarchy_.node(type).flags & (dex::kAccAbstract | dex::kAccInterface)) != 0) return false;
  if (tables_.members.is_never_instantiated({.module = hierarchy_.node(type).module}, type)) {
    return false;
  }
  while (hierarchy_.node(type).origin == Origin::kApp) {
    const linking::TypeNode& node = hierarchy_.node(type);
    type = node.superclass;
    if (hierarchy_.node({.module = node.module}, type).origin != Origin::kApp) break;
  }
  return hierarchy_.symbols().descriptor(type) != "Ljava/lang/Object;";
}

// Classes come first, so that a method first met in an interface is one that no class declares.
void Families::join_within(TypeId type) {
  const bool meets_library = !hierarchy_.node(type).lists_interfaces;
  const bool may_inherit = meets_library && may_inherit_from_outside(type);
  for (const bool interfaces : {false, true}) {
    for_each_class_above(hierarchy_, type, [&](const dex::Class& owner) {
      if (((owner.flags & dex::kAccInterface) != 0) != interfaces) return;
      for (const dex::Method& method : owner.methods) {
        if (meets_library) meets_library_[method.id.index] = true;
        if (!is_virtual(method.flags)) continue;
        Slot& slot = slots_[selectors_[method.id]];
        if (slot.seen_in == type) {
          unite(heads_, slot.first, method.id);
          continue;
        }
        slot = {type, method.id};
        if (interfaces && may_inherit) implemented_outside_.push_back(method.id);
      }
    });
  }
}

void Families::list_members() {
  for (MethodId id(0); id.index < heads_.size(); ++id.index) {
    if (heads_[id]) ++starts_[(heads_[id] = find_root(heads_, id)).index];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  members_.resize(starts_.back());
  for (size_t index = heads_.size(); index-- > 0;) {
    if (const MethodId head = heads_[MethodId(index)]) {
      members_[--starts_[head.index]] = MethodId(index);
    }
  }
}

// Linking stops at interfaces and at classes outside the app, and a call does not.
MethodId Families::resolve(MethodId reference) const {
  const linking::MethodTarget& target = tables_.members.target(reference);
  if (target.origin == Origin::kApp) return target.definition;
  dex::MethodRef name = hierarchy_.symbols().method(reference);
  MethodId found;
  for_each_class_above(hierarchy_, name.owner, [&](const dex::Class& owner) {
    if (found) return;
    name.owner = owner.type;
    const dex::Method* method = hierarchy_.declared(name);
    if (method != nullptr && (is_virtual(method->flags) || method->id == reference)) {
      found = method->id;
    }
  });
  return found;
}

}  // namespace dexmill::passes::values
