#include "passes/removal/marks.h"

#include "passes/facts/hierarchy.h"

namespace dexmill::passes::removal {
namespace {

using dex::FieldId;
using dex::MethodId;
using dex::TypeId;
using Is = Item::Is;

constexpr uint32_t kNotConcrete = dex::kAccAbstract | dex::kAccInterface;

bool does_nothing(const dex::Method& method) {
  return method.code != nullptr && !method.code->units.empty() &&
         dex::Opcode(method.code->units[0]) == dex::Opcode::kReturnVoid;
}

}  // namespace

Marks::Marks(const ClassGraph& graph, PinLedger& ledger, Causes* causes, bool was_minified)
    : graph_(graph),
      symbols_(graph.symbols()),
      ledger_(ledger),
      causes_(causes),
      was_minified_(was_minified),
      constructor_name_(symbols_.find_string("<init>")),
      classes_(symbols_.type_count()),
      fields_(symbols_.field_count()),
      methods_(symbols_.method_count()),
      used_protos_(symbols_.proto_count()) {}

bool Marks::mark(TypeId type, ClassMark mark) {
  if (has(type, mark) || graph_.node(type).definition == nullptr) return false;
  add(type, mark);
  return true;
}

void Marks::found(Item item, Cause cause) {
  queue_.push_back(item);
  if (causes_ != nullptr) causes_->emplace(item, cause);
}

void Marks::add_live(TypeId type, Cause cause) {
  while (const TypeId element = symbols_.component(type)) {
    add(type, kLive);
    type = element;
  }
  if (mark(type, kLive)) found(Item::of(type), cause);
  add(type, kLive);
}

void Marks::use(dex::ProtoId id, Cause cause) {
  if (used_protos_[id.index]) return;
  used_protos_[id.index] = true;
  const dex::Proto& proto = symbols_.proto(id);
  use(proto.result, cause);
  for (const TypeId parameter : proto.parameters) use(parameter, cause);
}

bool Marks::run_initializer(TypeId type, Cause cause) {
  if (!mark(type, kInitialized)) return false;
  const Item item{Is::kInitialization, type.index};
  use(type, cause);
  found(item, cause);
  const MethodId initializer = graph_.node(type).initializer;
  if (initializer && !does_nothing(*graph_.declared(initializer))) {
    run(initializer, {"is run by", item});
  }
  return true;
}

void Marks::initialize_interfaces(TypeId type) {
  if (!graph_.node(type).has(kInitializesInterface)) return;
  const Cause cause{"has default methods, so it is part of", {Is::kInitialization, type.index}};
  for (const TypeId supertype : graph_.supertypes(type)) {
    const ClassNode& node = graph_.node(supertype);
    if (!node.has_flag(dex::kAccInterface) || !node.initializer) continue;
    const auto method = std::ranges::find_if(node.definition->methods, is_default_method);
    if (method == node.definition->methods.end() || !mark(supertype, kKeepsDefaultMethod)) continue;
    run_initializer(supertype, cause);
    declare(method->id, {"brings about", {Is::kInitialization, supertype.index}});
  }
}

void Marks::initialize(TypeId type, Cause cause) {
  if (!run_initializer(type, cause) || graph_.node(type).has_flag(dex::kAccInterface)) return;
  initialize_interfaces(type);
  cause = {"is part of", {Is::kInitialization, type.index}};
  do {
    type = graph_.node(type).superclass;
  } while (type && run_initializer(type, cause));
}

void Marks::add_instance(Item instance, Cause cause) {
  use(instance.type(), cause);
  found(instance, cause);
  initialize(instance.type(), {"comes before", instance});
  initialize_interfaces(instance.type());
  for (const TypeId supertype : graph_.supertypes(instance.type())) {
    if (!mark(supertype, kHasInstance)) continue;
    found({Is::kSubtypeInstance, supertype.index}, {"may be", instance});
  }
}

void Marks::instantiate(TypeId type, Cause cause) {
  if (mark(type, kInstantiated)) add_instance({Is::kInstance, type.index}, cause);
}

// Rules written for ProGuard count on the constructor without parameters. R8 leaves a constructor
// that no code calls only if it had reason to.
void Marks::keep_constructors(TypeId type, Cause cause) {
  for (const dex::Method& method : graph_.node(type).definition->methods) {
    const dex::MethodRef& name = symbols_.method(method.id);
    if (name.name != constructor_name_) continue;
    if (was_minified_ || symbols_.proto(name.proto).parameters.empty()) keep(method.id, cause);
  }
}

void Marks::reflect(TypeId type, Cause cause) {
  use(type, cause);
  if (!mark(type, kReflected)) return;
  if (graph_.node(type).has_flag(kNotConcrete)) return initialize(type, cause);
  ledger_.infer(type, kKept | kFrozen);
  instantiate(type, cause);
  keep_constructors(type, {"may be called by reflection on", Item::of(type)});
}

void Marks::expose(TypeId type, Cause cause) {
  reflect(type, cause);
  if (!mark(type, kExposed)) return;
  ledger_.infer(type, kKept | kFrozen);
  if (graph_.node(type).has_flag(dex::kAccFinal)) return;
  add_instance({Is::kOutsideSubtype, type.index}, cause);
  keep_constructors(type, {"may be called for", {Is::kOutsideSubtype, type.index}});
}

void Marks::keep_whole(TypeId type, Cause cause) {
  use(type, cause);
  if (mark(type, kWhole)) found({Is::kWholeClass, type.index}, cause);
}

void Marks::declare(FieldId id, Cause cause) {
  if (has(id, kStays)) return;
  add(id, kStays);
  found(Item::of(id), cause);
}

void Marks::declare(MethodId id, Cause cause) {
  if (has(id, kStays)) return;
  methods_[id] |= kStays;
  found(Item::of(id), cause);
}

void Marks::run(MethodId id, Cause cause) {
  if (has(id, kRuns)) return;
  declare(id, cause);
  methods_[id] |= kRuns;
  found(Item::code(id), cause);
}

void Marks::keep(FieldId id, Cause cause) {
  if (has(id, kUsedOutside)) return;
  fields_[id] |= kUsedOutside | kRead | kWritten;
  ledger_.infer(id, kKept | kFrozen);
  declare(id, cause);
  add(graph_.owner(id), kHasKeptMember);
  // A deserializer finds the constants of an enum that no code may name.
  TypeId type = symbols_.field(id).type;
  while (const TypeId element = symbols_.component(type)) type = element;
  if (graph_.node(type).has_flag(dex::kAccEnum)) {
    initialize(type, {"may give a value to", Item::of(id)});
  }
  if ((graph_.declared(id)->flags & dex::kAccStatic) != 0) {
    initialize(graph_.owner(id), {"comes before a use of", Item::of(id)});
  }
}

void Marks::keep(MethodId id, Cause cause) {
  if (has(id, kUsedOutside)) return;
  methods_[id] |= kUsedOutside;
  ledger_.infer(id, kKept | kFrozen);
  declare(id, cause);
  const TypeId owner = graph_.owner(id);
  const uint32_t flags = graph_.declared(id)->flags;
  const bool is_static = (flags & dex::kAccStatic) != 0;
  const bool is_constructor = symbols_.method(id).name == constructor_name_;
  add(owner, kHasKeptMember);
  if (is_static) initialize(owner, {"comes before a call of", Item::of(id)});
  if (is_static || is_constructor || has(owner, kHasInstance)) run(id, cause);
  if (linking::is_virtual(flags) && !is_constructor) found({Is::kOutsideCall, id.index}, cause);
}

}  // namespace dexmill::passes::removal
