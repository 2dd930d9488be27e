// Whether a method may take a name and signature without overriding or hiding another.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>
#include <tuple>

#include "passes/values/families.h"

namespace dexmill::passes::signatures {

// It counts references as well as definitions, which covers what is called of the library, and
// the ids of removed methods, which a mapping or a profile may still name.
class TakenNames {
 public:
  TakenNames(const dex::Program& program, const linking::Hierarchy& hierarchy);

  bool is_taken(const dex::MethodRef& name, bool is_virtual) const;
  void take(const dex::MethodRef& name);

 private:
  using Key = std::tuple<uint32_t, uint32_t, uint32_t>;
  using Groups = IdVector<dex::TypeId, dex::TypeId>;

  static Key key(const Groups& groups, const dex::MethodRef& name) {
    return {groups[name.owner].index, name.name.index, name.proto.index};
  }

  const linking::Hierarchy& hierarchy_;
  Groups by_superclass_;  // The app's classes that extend one another.
  Groups by_supertype_;   // Likewise, with interfaces.
  boost::unordered_flat_set<Key> among_classes_;
  boost::unordered_flat_set<Key> among_types_;
  boost::unordered_flat_set<Key> among_interfaces_;  // A direct method would hide a default one.
};

}  // namespace dexmill::passes::signatures
