// Which class initializers a trigger may run, and whether anyone could tell.
//
// An initializer is innocent if it ends without throwing, reads no other class's statics and
// writes none. All that it can reach is then its own making, so it does the same whenever it runs,
// even in the middle of another initializer.
#pragma once

#include <vector>

#include "passes/facts/members.h"

namespace dexmill::passes::linking {

class Initializers {
 public:
  Initializers(const dex::Program& program, const Hierarchy& hierarchy, const Members& members);

  // Without `trigger`. Initializers whose behaviour is not inferred yet count as having effects.
  InitFacts facts(const Viewpoint& from, dex::TypeId type) const;
  dex::FieldId trigger(const Viewpoint& from, dex::TypeId type) const;

  // Calls `visit(initializer, may_run)` for each one on which the answer depends: those that may
  // run, and those that may have failed. Returns false if there may be unknown ones.
  template <class Visit>
  bool for_each_relevant(const Viewpoint& from, dex::TypeId type, Visit visit) const;

 private:
  struct Node {
    dex::MethodId initializer;
    bool has_default_methods = false;
    bool has_static_values = false;
    // The initializer makes an instance, which can outlive its failure. The class's methods can
    // then run although every trigger throws.
    bool may_leak = false;
    // These include its supertypes.
    bool any_initializer = false;
    bool any_leak = false;
    bool any_interface_initializer = false;
  };

  void add_class(dex::TypeId type);
  bool may_make_instance(dex::TypeId type, const dex::Code& initializer) const;
  bool has_begun(const Viewpoint& from, dex::TypeId type) const;
  dex::FieldId readable_static(const Viewpoint& from, dex::TypeId type) const;

  const Hierarchy& hierarchy_;
  const Members& members_;
  IdVector<dex::TypeId, Node> nodes_;
  // For each file, the static fields of other files that it refers to. Sorted.
  std::vector<std::vector<dex::FieldId>> imported_statics_;
};

template <class Visit>
bool Initializers::for_each_relevant(const Viewpoint& from, dex::TypeId type, Visit visit) const {
  const TypeNode& target = hierarchy_.node(from, type);
  if (target.origin == Origin::kCore) return true;
  if (target.origin != Origin::kApp) return has_begun(from, type);
  if (!hierarchy_.loads(from, type)) return false;
  if (!nodes_[type].any_initializer) return true;

  bool begun = false;
  for (dex::TypeId next = type; hierarchy_.node(from, next).origin == Origin::kApp;
       next = hierarchy_.node(next).superclass) {
    // Entering a static method has passed this very trigger.
    if (next == from.owner && from.is_static) break;
    begun = begun || has_begun(from, next);
    const Node& node = nodes_[next];
    if (node.initializer && (!begun || node.may_leak)) visit(node.initializer, !begun);
  }
  if (!nodes_[type].any_interface_initializer || has_begun(from, type)) return true;
  for (const dex::TypeId supertype : hierarchy_.supertypes(target)) {
    const Node& node = nodes_[supertype];
    if (node.has_default_methods && node.initializer) visit(node.initializer, true);
  }
  return true;
}

}  // namespace dexmill::passes::linking
