#include "passes/removal/dispatcher.h"

#include <ranges>

#include "passes/facts/hierarchy.h"

namespace dexmill::passes::removal {
namespace {

using dex::MethodId;
using dex::Opcode;
using dex::TypeId;
using linking::is_virtual;

constexpr uint32_t kVisibleToSubclasses = dex::kAccPublic | dex::kAccProtected;
constexpr size_t kMaxMinifiedLength = 3;

bool is_abstract(const dex::Method& method) { return (method.flags & dex::kAccAbstract) != 0; }

}  // namespace

Dispatcher::Dispatcher(Marks& marks, const LibraryTypes& library)
    : marks_(marks),
      graph_(marks.graph()),
      symbols_(graph_.symbols()),
      library_(library),
      calls_on_(symbols_.type_count()),
      instances_of_(symbols_.type_count()),
      call_of_(symbols_.method_count()),
      invokes_seen_(symbols_.method_count()) {}

// Keeps all that the runtime may find for the reference. Gives null, and fills
// `resolved_in_interfaces_`, if that is not in the class named or a superclass.
const dex::Method* Dispatcher::resolve(MethodId reference, Cause cause) {
  const dex::MethodRef& method = symbols_.method(reference);
  const dex::Method* found = graph_.declared(reference);
  if (found == nullptr) {
    marks_.use(method.owner, cause);
    marks_.use(method.proto, cause);
    found = graph_.resolve(method);
  }
  if (found != nullptr) {
    marks_.declare(found->id, cause);
    return found;
  }
  graph_.find_in_interfaces(method, resolved_in_interfaces_);
  for (const dex::Method* inherited : resolved_in_interfaces_) marks_.declare(inherited->id, cause);
  return nullptr;
}

void Dispatcher::invoke(Opcode invoke, MethodId reference, MethodId caller) {
  const Cause cause{"is called by", Item::code(caller)};
  if (invoke == Opcode::kInvokeSuper) return invoke_super(reference, graph_.owner(caller), cause);
  const bool dispatches = invoke != Opcode::kInvokeDirect && invoke != Opcode::kInvokeStatic;
  const uint8_t kind = dispatches ? 1 : 2;
  if ((invokes_seen_[reference] & kind) != 0) return;
  invokes_seen_[reference] |= kind;
  if (dispatches) return invoke_virtual(reference, cause);

  const dex::Method* target = resolve(reference, cause);
  if (target == nullptr) return;
  marks_.run(target->id, cause);
  if ((target->flags & dex::kAccStatic) != 0) {
    marks_.initialize(graph_.owner(target->id), {"is triggered by", cause.from});
  }
}

// The verifier holds the receiver to the class that declares the method, not to the one named.
void Dispatcher::invoke_virtual(MethodId reference, Cause cause) {
  if (const dex::Method* found = resolve(reference, cause)) {
    if (!is_virtual(found->flags)) return marks_.run(found->id, cause);
    call_of_[reference] = call_of(*found, cause);
    return;
  }
  const dex::MethodRef& method = symbols_.method(reference);
  const ClassNode& named = graph_.node(method.owner);
  if (resolved_in_interfaces_.empty()) {
    // The library has it, though perhaps not the library that was given.
    if (named.supertype_count != 0) call_from_outside(method, cause);
    return;
  }
  if (!named.has_flag(dex::kAccInterface)) {
    call_of_[reference] = add_call({method, cause});
    return;
  }
  for (const dex::Method* inherited : resolved_in_interfaces_) {
    const CallId call = call_of(*inherited, cause);
    if (resolved_in_interfaces_.size() == 1) call_of_[reference] = call;
  }
}

// Whichever class is named, the runtime looks from the caller's superclass.
void Dispatcher::invoke_super(MethodId reference, TypeId from, Cause cause) {
  // Android 5 fails on one that resolves to an abstract method, so that keeps its code too.
  const dex::Method* found = resolve(reference, cause);
  if (found != nullptr) marks_.run(found->id, cause);
  Call call{symbols_.method(reference), cause};
  call.is_package_private = found != nullptr && (found->flags & kVisibleToSubclasses) == 0;
  if (found != nullptr) call.method.owner = graph_.owner(found->id);
  const TypeId named = graph_.owner(reference);
  const TypeId above =
      graph_.node(named).has_flag(dex::kAccInterface) ? named : graph_.node(from).superclass;
  if (above) dispatch(call, {Item::Is::kInstance, above.index});
}

Dispatcher::CallId Dispatcher::call_of(const dex::Method& definition, Cause cause) {
  if (!call_of_[definition.id]) {
    const bool is_package_private = (definition.flags & kVisibleToSubclasses) == 0;
    call_of_[definition.id] = add_call({symbols_.method(definition.id), cause, is_package_private});
  }
  return call_of_[definition.id];
}

void Dispatcher::call_from_outside(const dex::MethodRef& method, Cause cause) {
  const dex::Method* definition = graph_.declared(method);
  const bool is_package_private =
      definition != nullptr && (definition->flags & kVisibleToSubclasses) == 0;
  add_call({method, cause, is_package_private, true});
}

Dispatcher::CallId Dispatcher::add_call(const Call& call) {
  const CallId id = calls_.add(call);
  calls_on_[call.method.owner].push_back(id);
  for (const Item instance : instances_of_[call.method.owner]) dispatch(calls_[id], instance);
  return id;
}

void Dispatcher::add_instance(Item instance) {
  // From the top, so that a known override is not put down to a guess.
  for (const TypeId supertype : std::views::reverse(graph_.supertypes(instance.type()))) {
    if (instances_of_[supertype].empty()) {
      add_library_calls(supertype);
      add_calls_of_newer_platforms(supertype);
    }
    instances_of_[supertype].push_back(instance);
    for (const CallId id : calls_on_[supertype]) dispatch(calls_[id], instance);
  }
  if (graph_.node(instance.type()).has(kUnknownSupertype)) dispatch_every_method(instance);
}

void Dispatcher::dispatch(Call& call, Item instance) {
  dex::MethodRef method = call.method;
  bool has_found = false;
  for (method.owner = instance.type(); method.owner;) {
    const ClassNode& node = graph_.node(method.owner);
    if (node.definition == nullptr) break;
    call.has_other_targets |= !node.is_certain();
    const dex::Method* found = graph_.declared(method);
    if (found != nullptr && is_virtual(found->flags)) {
      reach(call, *found, instance);
      const bool overrides =
          !call.is_package_private || graph_.in_same_package(method.owner, call.method.owner);
      if (overrides && !node.has(kNarrowsAccess)) return;
      has_found = true;  // It may not override the method that is called.
    }
    method.owner = node.superclass;
  }
  if (!has_found) dispatch_to_interfaces(call, instance);
}

// All the most specific ones stay, since a conflict among them must still be an error.
void Dispatcher::dispatch_to_interfaces(Call& call, Item instance) {
  graph_.find_in_interfaces({instance.type(), call.method.name, call.method.proto}, candidates_);
  call.has_other_targets |=
      candidates_.empty() || graph_.node(instance.type()).has(kLibrarySupertype);
  for (const dex::Method* candidate : candidates_) {
    const auto hides_it = [&](const dex::Method* other) {
      return other != candidate && graph_.node(graph_.owner(other->id)).is_certain() &&
             graph_.inherits(graph_.owner(other->id), graph_.owner(candidate->id));
    };
    if (std::ranges::none_of(candidates_, hides_it)) reach(call, *candidate, instance);
  }
}

void Dispatcher::reach(Call& call, const dex::Method& target, Item instance) {
  const bool has_caller = call.cause.from.what != Item::Is::kNothing;
  marks_.run(target.id, {call.cause.how, has_caller ? call.cause.from : instance});

  const bool is_outside = instance.what == Item::Is::kOutsideSubtype;
  // An unseen implementation, or a proxy's handler, goes by the name and signature.
  const bool is_implemented_outside =
      is_outside &&
      (is_abstract(target) || graph_.node(graph_.owner(target.id)).has_flag(dex::kAccInterface));
  if (call.is_from_outside) marks_.ledger().infer(target.id, kKept | kFrozen);
  if (is_implemented_outside) marks_.keep(target.id, {"may be implemented for", instance});

  call.has_other_targets |= is_abstract(target) || (call.target && call.target != target.id) ||
                            (is_outside && (target.flags & dex::kAccFinal) == 0);
  call.target = target.id;
}

void Dispatcher::add_library_calls(TypeId type) {
  const LibraryType* library = graph_.node(type).library;
  if (library == nullptr) return;
  for (const LibraryMethod& method : library->methods) {
    call_from_outside({type, method.name, method.proto},
                      {"overrides a library method, which may be called on"});
  }
}

void Dispatcher::add_calls_of_newer_platforms(TypeId type) {
  const ClassNode& node = graph_.node(type);
  if (node.definition == nullptr || !node.has(kLibrarySupertype)) return;
  for (const dex::Method& method : node.definition->methods) {
    if (is_virtual(method.flags) && (method.flags & kVisibleToSubclasses) != 0 &&
        may_override_newer_method(method)) {
      call_from_outside(symbols_.method(method.id),
                        {"may override a platform method, which may be called on"});
    }
  }
}

// R8 goes by its library alone, but ours may be older than the one that the app was built with.
bool Dispatcher::may_override_newer_method(const dex::Method& method) const {
  const dex::MethodRef& own = symbols_.method(method.id);
  const ClassNode& node = graph_.node(own.owner);
  const std::string_view name = symbols_.text(own.name);
  // R8 had a reason not to rename it.
  if (marks_.was_minified() && name.size() > kMaxMinifiedLength) return true;
  if (node.has(kAndroidSupertype) && name.size() > 2 && name.starts_with("on") && name[2] < 'a') {
    return true;
  }
  // Some code calls the superclass's, which the app does not define.
  const dex::MethodRef inherited{node.superclass, own.name, own.proto};
  if (node.superclass && symbols_.find_method(inherited) && graph_.resolve(inherited) == nullptr) {
    return true;
  }
  const auto is_newer = [&](TypeId type) {
    if (graph_.node(type).definition != nullptr) return false;
    const std::string_view descriptor = symbols_.descriptor(type);
    return linking::platform_may_define(descriptor) && !library_.contains(descriptor);
  };
  const dex::Proto& proto = symbols_.proto(own.proto);
  return is_newer(proto.result) || std::ranges::any_of(proto.parameters, is_newer);
}

void Dispatcher::dispatch_every_method(Item instance) {
  for (const TypeId supertype : graph_.supertypes(instance.type())) {
    const dex::Class* definition = graph_.node(supertype).definition;
    if (definition == nullptr) continue;
    for (const dex::Method& method : definition->methods) {
      if (!is_virtual(method.flags)) continue;
      Call call{symbols_.method(method.id),
                {"may override a method of an unknown supertype, which may be called on"}};
      call.is_from_outside = true;
      dispatch(call, instance);
    }
  }
}

void Dispatcher::find_only_targets(Liveness& liveness) const {
  const PinLedger& ledger = marks_.ledger();
  liveness.only_target.assign(symbols_.method_count(), {});
  for (MethodId reference(0); reference.index < call_of_.size(); ++reference.index) {
    if (!call_of_[reference]) continue;
    const Call& call = calls_[call_of_[reference]];
    if (!call.target || call.has_other_targets || !graph_.node(call.method.owner).is_certain()) {
      continue;
    }
    // Outside code may override what is kept.
    const dex::Method* called = graph_.declared(call.method);
    if (ledger.is_given(call.target, kKept) ||
        (called != nullptr && ledger.is_given(called->id, kKept))) {
      continue;
    }
    // A default method yields to one of Object or Enum, which would have pinned it.
    if (graph_.node(graph_.owner(call.target)).has_flag(dex::kAccInterface) &&
        ledger.pins().has(call.target, kKept)) {
      continue;
    }
    liveness.only_target[reference] = call.target;
    // A call may come to name the target, which none does yet.
    if (!call_of_[call.target] && !liveness.only_target[call.target] &&
        !may_be_overridden(call.target)) {
      liveness.only_target[call.target] = call.target;
    }
  }
}

bool Dispatcher::may_be_overridden(MethodId definition) const {
  dex::MethodRef method = symbols_.method(definition);
  return std::ranges::any_of(instances_of_[method.owner], [&](Item instance) {
    method.owner = instance.type();
    const ClassNode& node = graph_.node(method.owner);
    return instance.what != Item::Is::kInstance || !node.is_certain() ||
           node.has(kUnknownSupertype) || node.has(kNarrowsAccess) ||
           graph_.resolve(method) != graph_.declared(definition);
  });
}

}  // namespace dexmill::passes::removal
