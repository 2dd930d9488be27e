#include "passes/removal/conventions.h"

#include <utility>

#include "passes/facts/core_library.h"

namespace dexmill::passes::removal {
namespace {

using dex::TypeId;
using Is = Item::Is;

constexpr std::string_view kSerialMethods =
    "readObject readObjectNoData readResolve writeObject writeReplace";
constexpr std::string_view kSerialVersion = "serialVersionUID";
constexpr uint32_t kAccTransient = 0x80;

bool is_native(const dex::Method& method) { return (method.flags & dex::kAccNative) != 0; }

}  // namespace

bool has_numbered_name(std::string_view descriptor) {
  const auto begins_one = [](char first, char second) {
    return first == '$' && (second == '$' || (second >= '0' && second <= '9'));
  };
  return std::ranges::adjacent_find(descriptor, begins_one) != descriptor.end();
}

Conventions::Conventions(Marks& marks)
    : marks_(marks),
      graph_(marks.graph()),
      symbols_(graph_.symbols()),
      parcelable_(symbols_.find_type("Landroid/os/Parcelable;")),
      externalizable_(symbols_.find_type("Ljava/io/Externalizable;")),
      javascript_interface_(symbols_.find_type(kJavascriptInterface)),
      kotlin_metadata_(symbols_.find_type(kKotlinMetadata)),
      kotlin_reflect_(symbols_.find_type(kKotlinReflect)),
      creator_(symbols_.find_string("CREATOR")) {}

// A library that registers its methods as it loads fails if one is missing.
void Conventions::add_roots() {
  for (const TypeId type : graph_.defined_types()) {
    if (std::ranges::any_of(graph_.node(type).definition->methods, is_native)) {
      marks_.use(type, {"has a native method"});
    }
  }
}

void Conventions::add_class(TypeId live) {
  const ClassNode& node = graph_.node(live);
  const Item item = Item::of(live);
  bool has_native = false;
  for (const dex::Method& method : node.definition->methods) {
    if (is_native(method)) add_native(method);
    has_native |= is_native(method);
    if (has_annotation(method.annotations, javascript_interface_)) {
      marks_.keep(method.id, {"may be called by JavaScript on", item});
    }
    if (node.has_flag(dex::kAccAnnotation)) marks_.keep(method.id, {"is an element of", item});
  }
  if (has_native) {
    marks_.reflect(live, {"may be made by the native code of", item});
    keep_fields(live, {"may be used by the native code of", item});
  }
  if (node.has(kUnknownSupertype) || graph_.inherits(live, parcelable_)) {
    for (const dex::Field& field : node.definition->fields) {
      if (symbols_.field(field.id).name == creator_) marks_.keep(field.id, {"unparcels", item});
    }
  }
  if (is_serializable(live) && has_lasting_form(live)) live_serializables_.push_back(live);
}

void Conventions::keep_fields(TypeId type, Cause cause) {
  const dex::Class* definition = graph_.node(type).definition;
  if (definition == nullptr) return;
  for (const dex::Field& field : definition->fields) marks_.keep(field.id, cause);
}

void Conventions::add_native(const dex::Method& method) {
  marks_.keep(method.id, {"is a native method of", Item::of(graph_.owner(method.id))});
  const auto add_type = [&](TypeId type) {
    while (symbols_.component(type)) type = symbols_.component(type);
    marks_.reflect(type, {"may be made by the native", Item::of(method.id)});
    keep_fields(type, {"may be used by the native", Item::of(method.id)});
  };
  const dex::Proto& proto = symbols_.proto(symbols_.method(method.id).proto);
  add_type(proto.result);
  std::ranges::for_each(proto.parameters, add_type);
}

// EnumSet, EnumMap and valueOf call `values`. Serializers look for the constants by name.
void Conventions::add_initialized(TypeId type) {
  const ClassNode& node = graph_.node(type);
  if (!node.has_flag(dex::kAccEnum)) return;
  const Cause cause{"lists the constants of", Item::of(type)};
  for (const dex::Method& method : node.definition->methods) {
    const dex::MethodRef& name = symbols_.method(method.id);
    if (symbols_.text(name.name) == "values" && symbols_.proto(name.proto).parameters.empty()) {
      marks_.keep(method.id, cause);
    }
  }
  for (const dex::Field& field : node.definition->fields) {
    if ((field.flags & dex::kAccEnum) == 0) continue;
    marks_.declare(field.id, {"is a constant of", Item::of(type)});
    marks_.add(field.id, kRead);
  }
}

void Conventions::add_instance(TypeId type) {
  if (is_serializable(type)) serializable_instances_.push_back(type);
  if (kotlin_reflect_ &&
      has_annotation(graph_.node(type).definition->annotations, kotlin_metadata_)) {
    kotlin_instances_.push_back(type);
  }
}

// An enum is written as its name.
bool Conventions::is_serializable(TypeId type) const {
  const ClassNode& node = graph_.node(type);
  return node.has(kMayBeSerializable) && !node.has_flag(dex::kAccInterface | dex::kAccEnum);
}

// Whether what one build has serialized can be read by the next, which needs a name that lasts.
bool Conventions::has_lasting_form(TypeId type) const {
  if (graph_.node(type).has_flag(dex::kAccSynthetic)) return false;
  if (has_numbered_name(symbols_.descriptor(type))) return false;
  return !marks_.was_minified() || marks_.ledger().is_known_outside(type);
}

void Conventions::add_serialized(TypeId type) {
  const dex::Class& definition = *graph_.node(type).definition;
  const Cause cause{"is used to serialize", {Is::kSubtypeInstance, type.index}};
  const bool lasts = has_lasting_form(type);
  bool has_version = false;
  for (const dex::Field& field : definition.fields) {
    const std::string_view name = symbols_.text(symbols_.field(field.id).name);
    has_version |= name == kSerialVersion;
    if ((field.flags & dex::kAccStatic) != 0) {
      if (name == kSerialVersion || name == "serialPersistentFields") marks_.keep(field.id, cause);
    } else if (lasts && (field.flags & kAccTransient) == 0) {
      marks_.keep(field.id, cause);
    } else if (lasts || (field.flags & kAccTransient) != 0) {
      marks_.ledger().infer(field.id,
                            kFrozen);  // No constructor sets it in an object that is read.
    }
  }
  for (const dex::Method& method : definition.methods) {
    if (linking::has_word(kSerialMethods, symbols_.text(symbols_.method(method.id).name))) {
      marks_.keep(method.id, cause);
    }
  }
  if (graph_.inherits(type, externalizable_)) marks_.reflect(type, cause);
  keep_first_constructor(type, cause);
  if (lasts && !has_version) keep_default_version(definition, cause);
}

// Reading an object runs the constructor of its nearest superclass that is not serializable. The
// superclasses above that one may define `readResolve` and `writeReplace`.
void Conventions::keep_first_constructor(TypeId type, Cause cause) {
  TypeId above = graph_.node(type).superclass;
  if (!above || graph_.node(above).has(kMayBeSerializable)) return;
  for (bool is_first = true; above && graph_.node(above).definition != nullptr; is_first = false) {
    for (const dex::Method& method : graph_.node(above).definition->methods) {
      const dex::MethodRef& name = symbols_.method(method.id);
      if (!symbols_.proto(name.proto).parameters.empty()) continue;
      const std::string_view text = symbols_.text(name.name);
      if ((is_first && text == "<init>") || text == "readResolve" || text == "writeReplace") {
        marks_.keep(method.id, cause);
      }
    }
    above = graph_.node(above).superclass;
  }
}

// The default serialVersionUID is a hash of the interfaces and of most members, with their flags.
void Conventions::keep_default_version(const dex::Class& definition, Cause cause) {
  cause.how = "counts in the default serialVersionUID of";
  PinLedger& ledger = marks_.ledger();
  marks_.add(definition.type, kShapeKept);
  ledger.infer(definition.type, kFrozen);
  for (const TypeId interface : definition.interfaces) marks_.use(interface, cause);
  for (const dex::Field& field : definition.fields) {
    ledger.infer(field.id, kFrozen);
    const bool is_private = (field.flags & dex::kAccPrivate) != 0;
    if (!is_private || (field.flags & (dex::kAccStatic | kAccTransient)) == 0) {
      marks_.declare(field.id, cause);
    }
  }
  for (const dex::Method& method : definition.methods) {
    ledger.infer(method.id, kFrozen);
    if (method.id == graph_.node(definition.type).initializer) {
      marks_.run(method.id, cause);
    } else if ((method.flags & dex::kAccPrivate) == 0) {
      marks_.declare(method.id, cause);
    }
  }
}

// It fails on a member that the metadata lists and the class lacks.
void Conventions::keep_for_kotlin_reflect(TypeId type) {
  const bool is_runtime = symbols_.descriptor(type).starts_with("Lkotlin/");
  if (is_runtime || has_numbered_name(symbols_.descriptor(type))) return;
  const Cause cause{"may be found by kotlin-reflect on", {Is::kSubtypeInstance, type.index}};
  const dex::Class& definition = *graph_.node(type).definition;
  keep_fields(type, cause);
  for (const dex::Method& method : definition.methods) marks_.keep(method.id, cause);
  for (const TypeId interface : definition.interfaces) marks_.use(interface, cause);
}

void Conventions::settle(Uses observed) {
  if (kotlin_reflect_ && marks_.has(kotlin_reflect_, kLive)) {
    for (const TypeId type : std::exchange(kotlin_instances_, {})) keep_for_kotlin_reflect(type);
  }
  // Outside code may serialize what it knows, even if the app does not.
  const auto waits = [&](TypeId type) {
    return (observed & kSerializes) == 0 && !marks_.ledger().is_given(type, kKept);
  };
  std::erase_if(live_serializables_, [&](TypeId type) {
    if (waits(type)) return false;
    if (graph_.node(type).has_flag(dex::kAccAbstract)) return true;
    marks_.ledger().infer(type, kKept | kFrozen);
    marks_.instantiate(type, {"may be deserialized as", Item::of(type)});
    return true;
  });
  std::erase_if(serializable_instances_, [&](TypeId type) {
    if (waits(type)) return false;
    add_serialized(type);
    return true;
  });
}

}  // namespace dexmill::passes::removal
