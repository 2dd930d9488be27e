// Groups the app's methods so that a call, whatever its receiver, stays within one group.
#pragma once

#include <span>
#include <vector>

#include "passes/facts/tables.h"

namespace dexmill::passes::values {

// Two virtual methods with one name and signature are a family if some class inherits or declares
// both. Any other method is a family by itself. Opaque classes take no part.
class Families {
 public:
  explicit Families(const ProgramFacts::Tables& tables);

  // A method of the family that a call of `reference` reaches; "none" if it leaves the app.
  dex::MethodId definition(dex::MethodId reference) const { return definitions_[reference]; }
  // The same member for all of a family.
  dex::MethodId head(dex::MethodId definition) const { return heads_[definition]; }
  std::span<const dex::MethodId> members(dex::MethodId head) const {
    return std::span(members_).subspan(starts_[head.index],
                                       starts_[head.index + 1] - starts_[head.index]);
  }
  // Every definition, family by family.
  std::span<const dex::MethodId> all() const { return members_; }

  // Some class with this method has a supertype outside the app, other than Object.
  bool meets_library(dex::MethodId definition) const { return meets_library_[definition.index]; }
  // Methods of interfaces that some class may implement by inheriting from outside the app.
  std::span<const dex::MethodId> implemented_outside() const { return implemented_outside_; }

 private:
  struct Slot {
    dex::TypeId seen_in;
    dex::MethodId first;
  };

  void number_selectors();
  void join_within(dex::TypeId type);
  bool may_inherit_from_outside(dex::TypeId type) const;
  void list_members();
  dex::MethodId resolve(dex::MethodId reference) const;

  const ProgramFacts::Tables& tables_;
  const linking::Hierarchy& hierarchy_;
  IdVector<dex::MethodId, dex::MethodId> definitions_;
  IdVector<dex::MethodId, dex::MethodId> heads_;
  IdVector<dex::MethodId, uint32_t> selectors_;
  std::vector<Slot> slots_;  // By selector.
  std::vector<uint32_t> starts_;
  std::vector<dex::MethodId> members_;
  std::vector<bool> meets_library_;
  std::vector<dex::MethodId> implemented_outside_;
};

// In a forest where a root is its own parent.
template <class Key>
Key find_root(IdVector<Key, Key>& parents, Key key) {
  while (parents[key] != key) key = parents[key] = parents[parents[key]];
  return key;
}

template <class Key>
void unite(IdVector<Key, Key>& parents, Key left, Key right) {
  left = find_root(parents, left);
  right = find_root(parents, right);
  parents[std::max(left, right)] = std::min(left, right);
}

// Calls `visit(definition)` for a class and each of its supertypes, if the app has it.
template <class Visit>
void for_each_class_above(const linking::Hierarchy& hierarchy, dex::TypeId type, Visit visit) {
  const linking::TypeNode& node = hierarchy.node(type);
  if (node.origin != linking::Origin::kApp) return;
  visit(*node.definition);
  for (const dex::TypeId supertype : hierarchy.supertypes(node)) {
    const linking::TypeNode& above = hierarchy.node(supertype);
    if (above.origin == linking::Origin::kApp) visit(*above.definition);
  }
}

}  // namespace dexmill::passes::values
