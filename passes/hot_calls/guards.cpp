#include "passes/hot_calls/guards.h"

namespace dexmill::passes {

using linking::Hierarchy;
using linking::Origin;

Guards::Guards(const dex::Program& program, const CallGraph& graph, const World& world,
               const boost::unordered_flat_set<uint64_t>& selectors)
    : graph_(graph), is_closed_(world.closed), has_outside_subclass_(program.symbols.type_count()) {
  // By definitions, since a class of which the facts know nothing may still extend a known one.
  // Marks stay, so a walk ends at the first that is there.
  const auto mark_from = [&](dex::TypeId type, auto mark) {
    while (type && mark(type)) {
      const dex::Class* definition = graph.hierarchy().node(type).definition;
      type = definition != nullptr ? definition->superclass : dex::TypeId();
    }
  };
  const auto open = [&](dex::TypeId type) {
    const bool is_new = !has_outside_subclass_[type.index];
    has_outside_subclass_[type.index] = true;
    return is_new;
  };
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      if (world.pins.has(owner.type, kKept) && (owner.flags & dex::kAccFinal) == 0) {
        open(owner.type);
        mark_from(owner.superclass, open);
      }
      for (const dex::Method& method : owner.methods) {
        const uint64_t selector = graph.selector_of(method.id);
        if (!selectors.contains(selector)) continue;
        mark_from(owner.superclass, [&](dex::TypeId type) {
          return overridden_.emplace(type.index, selector).second;
        });
      }
    }
  }
}

// A method that is private to its package is overridden only from there.
bool Guards::dispatches_to(const CallSite& site, const PlannedMethod& target) const {
  const Hierarchy& hierarchy = graph_.hierarchy();
  const linking::MethodTarget& named = graph_.facts().tables().members.target(site.reference);
  if (named.origin == Origin::kUnknown) return false;
  if (site.invoke == dex::Opcode::kInvokeInterface) {
    return (target.method->flags & dex::kAccPublic) != 0;
  }
  return site.invoke == dex::Opcode::kInvokeVirtual &&
         ((named.flags & (dex::kAccPublic | dex::kAccProtected)) != 0 ||
          (named.origin == Origin::kApp && hierarchy.node(named.declaring_class).package ==
                                               hierarchy.node(target.owner->type).package));
}

Guard Guards::needed_for(const CallSite& site, uint32_t number) const {
  const PlannedMethod& target = graph_[number];
  const dex::TypeId holder = target.owner->type;
  const linking::TypeNode& node = graph_.hierarchy().node(holder);
  if (node.origin != Origin::kApp || node.is_interface() || node.has_copies ||
      !graph_.hierarchy().inherits(holder,
                                   graph_.hierarchy().symbols().method(site.reference).owner) ||
      !dispatches_to(site, target)) {
    return Guard::kImpossible;
  }
  const bool is_final =
      (target.owner->flags & dex::kAccFinal) != 0 || (target.method->flags & dex::kAccFinal) != 0;
  if (!overridden_.contains({holder.index, graph_.selector_of(site.reference)}) &&
      (is_final || (is_closed_ && !has_outside_subclass_[holder.index]))) {
    return Guard::kInstanceOf;
  }
  return (target.owner->flags & dex::kAccAbstract) == 0 ? Guard::kExactClass : Guard::kImpossible;
}

}  // namespace dexmill::passes
