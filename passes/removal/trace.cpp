#include "passes/removal/trace.h"

#include <utility>

#include "passes/facts/hierarchy.h"

namespace dexmill::passes::removal {
namespace {

using dex::TypeId;
using linking::is_virtual;
using Is = Item::Is;

bool is_public(uint32_t flags) { return (flags & dex::kAccPublic) != 0; }

}  // namespace

Trace::Trace(const ClassGraph& graph, const LibraryTypes& library, PinLedger& ledger,
             const TraceOptions& options)
    : graph_(graph),
      symbols_(graph.symbols()),
      ledger_(ledger),
      marks_(graph, ledger, options.causes, options.was_minified),
      dispatcher_(marks_, library),
      reflection_(marks_),
      conventions_(marks_),
      annotations_(marks_, reflection_, options.keeps_attribute, options.needed_annotations),
      scanner_(marks_, dispatcher_, reflection_) {
  find_restricted_names();
  add_roots();
  if (options.everything_stays) add_everything();
  while (!marks_.is_settled()) {
    while (const std::optional<Item> item = marks_.next()) follow(*item);
    reflection_.settle();
    conventions_.settle(observed());
    keep_listed_interfaces();
    annotations_.settle();
  }
}

void Trace::add_roots() {
  for (const TypeId type : graph_.defined_types()) {
    if (ledger_.is_given(type, kKept)) marks_.expose(type, {});
  }
  conventions_.add_roots();
}

void Trace::add_everything() {
  const Cause cause{"stays, since this job removes nothing"};
  for (const TypeId type : graph_.defined_types()) {
    marks_.instantiate(type, cause);
    const dex::Class& definition = *graph_.node(type).definition;
    for (const dex::Field& field : definition.fields) marks_.declare(field.id, cause);
    for (const dex::Method& method : definition.methods) marks_.run(method.id, cause);
  }
}

void Trace::follow(Item item) {
  switch (item.what) {
    case Is::kClass: return add_class(item.type());
    case Is::kWholeClass: return add_whole_class(item.type());
    case Is::kInitialization: return conventions_.add_initialized(item.type());
    case Is::kInstance:
    case Is::kOutsideSubtype: return dispatcher_.add_instance(item);
    case Is::kSubtypeInstance: return add_subtype_instance(item.type());
    case Is::kField: return add_member(*graph_.declared(item.field()));
    case Is::kDeclaration: return add_member(*graph_.declared(item.method()));
    case Is::kOutsideCall:
      return dispatcher_.call_from_outside(symbols_.method(item.method()), {"overrides", item});
    case Is::kCode: return scanner_.scan(*graph_.declared(item.method()));
    case Is::kNothing: return;
  }
}

// Its subtypes might not be allowed to name that in its place.
bool Trace::extends_restricted_interface(const ClassNode& node) const {
  return std::ranges::any_of(node.definition->interfaces, [&](TypeId type) {
    return graph_.node(type).definition != nullptr && !graph_.node(type).has_flag(dex::kAccPublic);
  });
}

// An interface is not kept by being implemented.
void Trace::add_class(TypeId type) {
  const ClassNode& node = graph_.node(type);
  const dex::Class& definition = *node.definition;
  const Item item = Item::of(type);
  if (node.is_irregular) marks_.keep_whole(type, {"is illegal or defined twice, as is", item});
  if (definition.superclass) marks_.use(definition.superclass, {"is the superclass of", item});
  for (const TypeId supertype : graph_.supertypes(type)) {
    const ClassNode& above = graph_.node(supertype);
    // What it leads to is not certain, or implementing it could fail in one module and not another.
    if (!above.is_certain() || (above.module != 0 && above.module != node.module) ||
        extends_restricted_interface(above)) {
      marks_.use(supertype, {"is a supertype of", item});
    }
  }
  if (ledger_.is_known_outside(type)) {
    marks_.reflect(type, {"may be made by code that knows the name of", item});
    known_classes_.push_back(type);
  }
  add_pinned_members(definition);
  keep_widening_overrides(definition);
  conventions_.add_class(type);
  reflection_.add_class(type);
  annotations_.add(definition.annotations, {item});
}

// Rules that keep a constructor or a field expect objects to be made by reflection. Those that keep
// volatile fields are for updaters.
void Trace::add_pinned_members(const dex::Class& definition) {
  const Cause pinned{nullptr, Item::of(definition.type)};
  for (const dex::Field& field : definition.fields) {
    if (!ledger_.is_given(field.id, kKept)) continue;
    marks_.keep(field.id, pinned);
    if ((field.flags & (dex::kAccStatic | dex::kAccVolatile)) != 0) continue;
    marks_.reflect(definition.type, {"may be made by a serializer for", Item::of(field.id)});
  }
  for (const dex::Method& method : definition.methods) {
    if (ledger_.is_given(method.id, kKept)) {
      marks_.keep(method.id, pinned);
      if (symbols_.is_constructor(method.id)) {
        marks_.reflect(definition.type, {"may be made with", Item::of(method.id)});
      }
    }
    if (ledger_.pins().has(method.id, kCodeKept)) {
      marks_.run(method.id, {"is left exactly as it is in", pinned.from});
    }
  }
}

void Trace::find_restricted_names() {
  restricted_names_.resize(symbols_.string_count());
  for (TypeId type(0); type.index < symbols_.type_count(); ++type.index) {
    const ClassNode& node = graph_.node(type);
    if (node.library != nullptr) {
      for (const LibraryMethod& method : node.library->methods) {
        if (!method.is_public) restricted_names_[method.name.index] = true;
      }
    }
    if (node.definition == nullptr) continue;
    for (const dex::Method& method : node.definition->methods) {
      if (is_public(method.flags) || !is_virtual(method.flags)) continue;
      restricted_names_[symbols_.method(method.id).name.index] = true;
    }
  }
}

bool Trace::widens_access(dex::MethodRef method) const {
  if (graph_.node(method.owner).has(kUnknownSupertype)) return true;
  if (!restricted_names_[method.name.index]) return false;
  const auto is_it = [&](const LibraryMethod& other) {
    return other.name == method.name && other.proto == method.proto && !other.is_public;
  };
  for (const TypeId supertype : graph_.supertypes(method.owner).subspan(1)) {
    const LibraryType* library = graph_.node(supertype).library;
    if (library != nullptr && std::ranges::any_of(library->methods, is_it)) return true;
    method.owner = supertype;
    const dex::Method* above = graph_.declared(method);
    if (above != nullptr && is_virtual(above->flags) && !is_public(above->flags)) return true;
  }
  return false;
}

// A class fails to link if the method that implements an interface's is not public, as
// Object.clone would be once its override is gone.
void Trace::keep_widening_overrides(const dex::Class& definition) {
  if ((definition.flags & dex::kAccInterface) != 0) return;
  for (const dex::Method& method : definition.methods) {
    if (is_public(method.flags) && is_virtual(method.flags) &&
        widens_access(symbols_.method(method.id))) {
      marks_.declare(method.id,
                     {"may make an inherited method public in", Item::of(definition.type)});
    }
  }
}

// A reference through it may lead to any member of any copy's supertypes.
void Trace::add_whole_class(TypeId type) {
  const Cause cause{"is part of", {Is::kWholeClass, type.index}};
  marks_.expose(type, cause);
  for (const dex::Class* copy : graph_.copies(type)) {
    if (copy->superclass) marks_.keep_whole(copy->superclass, cause);
    for (const TypeId interface : copy->interfaces) marks_.keep_whole(interface, cause);
    annotations_.add(copy->annotations, {Item::of(type)});
    for (const dex::Field& field : copy->fields) {
      marks_.keep(field.id, cause);
      add_member(field);
    }
    for (const dex::Method& method : copy->methods) {
      marks_.keep(method.id, cause);
      marks_.run(method.id, cause);
      add_member(method);
      scanner_.scan(method);
    }
  }
}

void Trace::add_subtype_instance(TypeId type) {
  conventions_.add_instance(type);
  if (!marks_.has(type, kHasKeptMember)) return;
  for (const dex::Method& method : graph_.node(type).definition->methods) {
    if (marks_.has(method.id, kUsedOutside)) marks_.run(method.id, {"is", Item::of(method.id)});
  }
}

void Trace::add_member(const dex::Field& field) {
  const dex::FieldRef& name = symbols_.field(field.id);
  const Item item = Item::of(field.id);
  marks_.use(name.owner, {"declares", item});
  marks_.use(name.type, {"is the type of", item});
  if (graph_.node(name.owner).is_opaque) ledger_.infer(field.id, kFrozen);
  scanner_.scan(field);
  annotations_.add(field.annotations, {item});
}

void Trace::add_member(const dex::Method& method) {
  const dex::MethodRef& name = symbols_.method(method.id);
  const Item item = Item::of(method.id);
  marks_.use(name.owner, {"declares", item});
  marks_.use(name.proto, {"is in the signature of", item});
  if (graph_.node(name.owner).is_opaque) ledger_.infer(method.id, kFrozen);
  annotations_.add(method.annotations, {item});
  for (const dex::AnnotationSet set : method.parameter_annotations) {
    annotations_.add(set, {item, true});
  }
}

void Trace::keep_listed_interfaces() {
  if ((observed() & kListsInterfaces) == 0) return;
  for (const TypeId type : std::exchange(known_classes_, {})) {
    for (const TypeId interface : graph_.node(type).definition->interfaces) {
      marks_.use(interface, {"may be listed as an interface of", Item::of(type)});
    }
  }
}

}  // namespace dexmill::passes::removal
