// Questions about a finished hierarchy. hierarchy_builder.cpp makes it.
#include "passes/facts/hierarchy.h"

#include <algorithm>

namespace dexmill::passes::linking {
namespace {

using dex::TypeId;
using ir::Answer;

Answer yes_if(bool condition) { return condition ? Answer::kYes : Answer::kNo; }
Answer no_if(bool condition) { return condition ? Answer::kNo : Answer::kUnknown; }

bool contains(std::span<const TypeId> types, TypeId type) {
  return std::ranges::find(types, type) != types.end();
}

}  // namespace

const dex::Method* Hierarchy::declared(const dex::MethodRef& method) const {
  const dex::MethodId id = symbols_.find_method(method);
  return id ? methods_[id] : nullptr;
}

Viewpoint Hierarchy::viewpoint(uint32_t file, const dex::Class& owner,
                               const dex::Method& method) const {
  Viewpoint from{.module = file < file_modules_.size() ? file_modules_[file] : 0,
                 .file = file,
                 .is_static = (method.flags & dex::kAccStatic) != 0,
                 .is_constructor = (method.flags & dex::kAccConstructor) != 0};
  const TypeNode& found = node(from, owner.type);
  if (found.origin == Origin::kApp && (found.definition == &owner || !found.has_copies)) {
    from.owner = owner.type;
    from.package = found.package;
  } else if (found.definition != nullptr) {
    from.hidden = owner.type;
  }
  return from;
}

bool Hierarchy::inherits(TypeId type, TypeId supertype) const {
  const TypeNode& above = nodes_[supertype];
  if (above.origin == Origin::kCore) return nodes_[type].core_supertypes[above.core_index];
  return type == supertype || contains(supertypes(nodes_[type]), supertype);
}

Answer Hierarchy::is_subtype(const Viewpoint& from, TypeId type, TypeId supertype) const {
  if (type == supertype) return Answer::kYes;
  if (type.index >= nodes_.size() || supertype.index >= nodes_.size()) return Answer::kUnknown;
  while (nodes_[type].origin == Origin::kArray && nodes_[supertype].origin == Origin::kArray) {
    type = symbols_.component(type);
    supertype = symbols_.component(supertype);
  }
  const Origin below = nodes_[type].origin;
  const Origin above = nodes_[supertype].origin;
  if (below == Origin::kPrimitive || above == Origin::kPrimitive) return Answer::kNo;
  if (supertype == object_) return Answer::kYes;
  if (above == Origin::kArray) return Answer::kNo;
  if (below == Origin::kArray) {
    const std::string_view name = symbols_.descriptor(supertype);
    return yes_if(name == "Ljava/lang/Cloneable;" || name == "Ljava/io/Serializable;");
  }
  return is_subclass(from, type, supertype);
}

Answer Hierarchy::is_subclass(const Viewpoint& from, TypeId type, TypeId supertype) const {
  const TypeNode& below = node(from, type);
  const TypeNode& above = node(from, supertype);
  if (below.origin != Origin::kApp && below.origin != Origin::kCore) return Answer::kUnknown;
  if (inherits(type, supertype)) return Answer::kYes;
  if (above.origin == Origin::kApp) {
    return no_if(below.lists_app_types || (!above.is_interface() && below.lists_superclasses));
  }
  if (above.origin != Origin::kCore) return Answer::kUnknown;
  if (above.is_interface()) return no_if(below.lists_interfaces);
  return no_if(below.lists_superclasses || (above.flags & dex::kAccFinal) != 0);
}

Answer Hierarchy::is_interface(const Viewpoint& from, TypeId type) const {
  const TypeNode& found = node(from, type);
  return found.origin == Origin::kUnknown ? Answer::kUnknown : yes_if(found.is_interface());
}

TypeId Hierarchy::innermost(const Viewpoint& from, TypeId type) const {
  const TypeNode& found = node(from, type);
  return found.origin == Origin::kArray ? found.element : type;
}

bool Hierarchy::is_direct_supertype(const Viewpoint& from, TypeId type) const {
  if (!from.owner) return false;
  const dex::Class& owner = *nodes_[from.owner].definition;
  return owner.superclass == type || contains(owner.interfaces, type);
}

bool Hierarchy::loads(const Viewpoint& from, TypeId type) const {
  type = innermost(from, type);
  if (node(from, type).links) return true;
  return from.owner && type.index < nodes_.size() && inherits(from.owner, type);
}

bool Hierarchy::is_accessible(const Viewpoint& from, TypeId type) const {
  type = innermost(from, type);
  const TypeNode& found = node(from, type);
  if (found.origin != Origin::kUnknown && (found.flags & dex::kAccPublic) != 0) return true;
  if (found.origin != Origin::kApp) return is_direct_supertype(from, type);
  return from.package == found.package;
}

bool Hierarchy::may_use_member(const Viewpoint& from, TypeId declaring, uint32_t flags) const {
  if ((flags & dex::kAccPublic) != 0) return true;
  if (!declaring) return false;
  if ((flags & dex::kAccPrivate) != 0) return declaring == from.owner;
  if (nodes_[declaring].origin == Origin::kApp && from.package == nodes_[declaring].package) {
    return true;
  }
  if (!from.owner) return false;
  const TypeNode& owner = nodes_[from.owner];
  return (flags & dex::kAccProtected) != 0 && !owner.is_interface() &&
         !nodes_[declaring].is_interface() && inherits(from.owner, declaring);
}

bool Hierarchy::is_final(const Viewpoint& from, TypeId type) const {
  const TypeNode& found = node(from, innermost(from, type));
  return found.origin != Origin::kUnknown && found.origin != Origin::kLibrary &&
         (found.flags & (dex::kAccFinal | dex::kAccInterface)) == dex::kAccFinal;
}

bool Hierarchy::is_plainly_instantiable(const Viewpoint& from, TypeId type) const {
  const TypeNode& found = node(from, type);
  if (found.origin == Origin::kCore) return is_plain_core_class(core_classes()[found.core_index]);
  return found.origin == Origin::kApp && !found.may_have_finalizer &&
         (found.flags & (dex::kAccAbstract | dex::kAccInterface)) == 0;
}

}  // namespace dexmill::passes::linking
