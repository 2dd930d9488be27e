#include "passes/values/exposure.h"

#include <algorithm>

#include "formats/dex/encoded_value.h"
#include "passes/facts/bytecode.h"

namespace dexmill::passes::values {

using dex::FieldId;
using dex::MethodId;
using dex::Opcode;
using dex::TypeId;
using linking::is_virtual;
using linking::Origin;

namespace {

constexpr uint32_t kAccTransient = 0x80;
constexpr uint8_t kVisibleAtRunTime = 1;

}  // namespace

bool has_visible_annotation(dex::AnnotationSet annotations) {
  return std::ranges::any_of(annotations, [](const dex::Annotation* annotation) {
    return annotation->visibility == kVisibleAtRunTime;
  });
}

bool suits(Opcode invoke, uint32_t flags) {
  if ((flags & dex::kAccStatic) != 0) return invoke == Opcode::kInvokeStatic;
  if (!is_virtual(flags)) return invoke == Opcode::kInvokeDirect;
  return invoke == Opcode::kInvokeVirtual || invoke == Opcode::kInvokeSuper ||
         invoke == Opcode::kInvokeInterface;
}

bool is_name_in_object(std::string_view name) {
  return linking::has_word("equals hashCode toString clone finalize getClass wait notify notifyAll",
                           name);
}

Exposure::Exposure(const dex::Program& program, const ProgramCode& code,
                   const ProgramFacts::Tables& tables, const Families& families,
                   const ParallelFor& parallel_for)
    : tables_(tables),
      hierarchy_(tables.hierarchy),
      symbols_(program.symbols),
      families_(families),
      serializable_(symbols_.find_type("Ljava/io/Serializable;")),
      open_families_(symbols_.method_count()),
      open_fields_(symbols_.field_count()),
      open_classes_(symbols_.type_count()),
      made_outside_(symbols_.type_count()),
      virtuals_opened_(symbols_.type_count()) {
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) open_above_opaque(owner, file.module);
  }
  for (const TypeId type : hierarchy_.app_classes()) add_class(*hierarchy_.node(type).definition);
  for (const MethodId method : families.implemented_outside()) open(method);
  add_handles();
  for (FieldId id(0); id.index < symbols_.field_count(); ++id.index) {
    if (tables.members.target(id).origin == Origin::kUnknown) open_namesakes(id);
  }
  const auto scan = [&](std::span<const PlannedMethod> methods, Doubts& doubts) {
    for (const PlannedMethod& each : methods) find_doubts(*each.method->code, doubts);
  };
  for (const Doubts& doubts : code.in_batches<Doubts>(parallel_for, scan)) {
    for (const MethodId reference : doubts.miscalled) open_namesakes(reference);
    for (const TypeId type : doubts.named_interfaces) open_virtual_methods(type);
  }
}

bool Exposure::is_serializable(TypeId type) const {
  const linking::TypeNode& node = hierarchy_.node(type);
  // An enum constant is written as its name.
  if ((node.flags & dex::kAccEnum) != 0 || node.is_interface()) return false;
  return serializable_ && hierarchy_.inherits(type, serializable_);
}

bool Exposure::has_implicit_serial_number(const dex::Class& owner) const {
  return is_serializable(owner.type) &&
         std::ranges::none_of(owner.fields, [&](const dex::Field& field) {
           return symbols_.text(symbols_.field(field.id).name) == "serialVersionUID";
         });
}

void Exposure::open(MethodId definition) {
  open_families_[families_.head(definition).index] = true;
}

// Runtimes differ on where a reference leads that we cannot follow, so it opens all it might mean.
void Exposure::open_namesakes(MethodId reference) {
  dex::MethodRef name = symbols_.method(reference);
  for_each_class_above(hierarchy_, name.owner, [&](const dex::Class& owner) {
    name.owner = owner.type;
    if (const dex::Method* method = hierarchy_.declared(name)) open(method->id);
  });
}

void Exposure::open_namesakes(FieldId reference) {
  dex::FieldRef name = symbols_.field(reference);
  for_each_class_above(hierarchy_, name.owner, [&](const dex::Class& owner) {
    name.owner = owner.type;
    if (const FieldId field = symbols_.find_field(name)) open_fields_[field.index] = true;
  });
}

void Exposure::open_virtual_methods(TypeId type) {
  for_each_class_above(hierarchy_, type, [&](const dex::Class& owner) {
    if (virtuals_opened_[owner.type.index]) return;
    virtuals_opened_[owner.type.index] = true;
    for (const dex::Method& method : owner.methods) {
      if (is_virtual(method.flags)) open(method.id);
    }
  });
}

void Exposure::open_members(const dex::Class& owner) {
  if (open_classes_[owner.type.index]) return;
  open_classes_[owner.type.index] = made_outside_[owner.type.index] = true;
  for (const dex::Method& method : owner.methods) open(method.id);
  for (const dex::Field& field : owner.fields) open_fields_[field.id.index] = true;
}

// An opaque class overrides what we cannot see, and a reference through it can lead to any member
// above it. The same goes for a class that extends one of a module that it cannot see.
void Exposure::open_above_opaque(const dex::Class& owner, uint32_t module) {
  const linking::TypeNode& node = hierarchy_.node(owner.type);
  const bool is_opaque = node.origin != Origin::kApp || node.definition != &owner;
  const auto visit = [&](TypeId above) {
    if (!above || (!is_opaque && hierarchy_.node({.module = module}, above).origin == Origin::kApp))
      return;
    for_each_class_above(hierarchy_, above, [&](const dex::Class& each) { open_members(each); });
  };
  visit(owner.superclass);
  for (const TypeId interface : owner.interfaces) visit(interface);
  if (node.has_copies && node.origin == Origin::kApp) open_members(*node.definition);
}

void Exposure::add_class(const dex::Class& owner) {
  const World& world = *tables_.world;
  const linking::TypeNode& node = hierarchy_.node(owner.type);
  const bool extends_unknown = std::ranges::any_of(hierarchy_.supertypes(node), [&](TypeId above) {
    return hierarchy_.node({.module = node.module}, above).origin == Origin::kUnknown;
  });
  const bool is_kept = world.pins.has(owner.type, kKept);
  if (extends_unknown || (owner.flags & dex::kAccAnnotation) != 0 ||
      (is_kept && node.is_interface())) {
    open_virtual_methods(owner.type);
  }
  for (const dex::Method& method : owner.methods) {
    // Native code finds the members of its own class by name, and rules often omit them.
    if ((method.flags & dex::kAccNative) != 0) open_members(owner);
    if (is_pinned(world, method.id) || tables_.exclusions.contains(owner, method) ||
        (is_virtual(method.flags) &&
         is_name_in_object(symbols_.text(symbols_.method(method.id).name)))) {
      open(method.id);
    }
  }
  bool is_made = is_kept;
  const bool is_serialized = is_serializable(owner.type);
  for (const dex::Field& field : owner.fields) {
    const bool is_reflected =
        is_pinned(world, field.id) || has_visible_annotation(field.annotations);
    is_made |= is_reflected && (field.flags & dex::kAccStatic) == 0;
    if (is_reflected || (field.flags & dex::kAccVolatile) != 0 ||
        (is_serialized && (field.flags & (dex::kAccStatic | kAccTransient)) == 0)) {
      open_fields_[field.id.index] = true;
    }
  }
  if (!is_made) return;
  for_each_class_above(hierarchy_, owner.type,
                       [&](const dex::Class& above) { made_outside_[above.type.index] = true; });
}

// The runtime implements the interfaces that a call site makes or lists.
void Exposure::add_handles() {
  for (size_t index = 0; index < symbols_.count(dex::RefKind::kMethodHandle); ++index) {
    const dex::MethodHandle& handle = symbols_.method_handle(dex::MethodHandleId(index));
    if (handle.member_kind() == dex::RefKind::kField) {
      open_namesakes(FieldId(handle.member));
    } else {
      open_namesakes(MethodId(handle.member));
    }
  }
  for (size_t index = 0; index < symbols_.count(dex::RefKind::kCallSite); ++index) {
    const dex::CallSite& site = symbols_.call_site(dex::CallSiteId(index));
    open_virtual_methods(symbols_.proto(site.proto).result);
    ByteReader in(site.arguments.bytes);
    walk_encoded(dex::Encoding::kArray, in, [&](const dex::EncodedIndex& named) {
      if (named.kind != dex::RefKind::kType) return;
      open_virtual_methods(TypeId((*site.arguments.file)[size_t(named.kind)][named.index]));
    });
  }
}

// An interface whose Class object the code takes may be given a proxy.
void Exposure::find_doubts(const dex::Code& code, Doubts& doubts) const {
  for_each_reference(code, [&](Opcode opcode, uint32_t id) {
    if (opcode == Opcode::kConstClass && hierarchy_.node(TypeId(id)).is_interface()) {
      doubts.named_interfaces.emplace_back(id);
    }
    if (dex::info(opcode).ref != dex::RefKind::kMethod) return;
    const MethodId definition = families_.definition(MethodId(id));
    if (!definition) return;
    const bool is_resolved = tables_.members.target(MethodId(id)).origin == Origin::kApp;
    const uint32_t flags = is_resolved ? tables_.members.target(MethodId(id)).flags
                                       : hierarchy_.declared(definition)->flags;
    if (!linking::is_plain_call(opcode) || !suits(linking::without_range(opcode), flags) ||
        (!is_resolved && !is_virtual(flags))) {
      doubts.miscalled.emplace_back(id);
    }
  });
}

}  // namespace dexmill::passes::values
