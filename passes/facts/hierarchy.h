// Which classes exist on every device, how they are related, and who may name them.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formats/dex/program.h"
#include "ir/type_oracle.h"
#include "passes/facts/core_library.h"
#include "passes/facts/program_facts.h"

namespace dexmill::passes::linking {

enum class Origin : uint8_t {
  kUnknown,  // Missing, illegal, or an app class that another of its name may hide.
  kApp,
  kCore,
  kLibrary,  // It may be missing on the device. If it is there, it is of this kind.
  kPrimitive,
  kArray,
};

struct TypeNode {
  Origin origin = Origin::kUnknown;
  bool links = false;  // It and all its supertypes exist and fit together.
  // Which of its supertypes are certain to be listed, so that absence proves something.
  bool lists_app_types = false;
  bool lists_superclasses = false;
  bool lists_interfaces = false;
  bool may_have_finalizer = true;
  bool has_copies = false;  // The app defines it more than once.
  uint8_t core_index = 0;   // For kCore.
  uint32_t flags = 0;
  uint32_t module = 0;
  uint32_t file = 0;
  uint32_t package = 0;  // For kApp. Equal only within one module, which has its own class loader.
  dex::TypeId superclass;  // For kApp.
  dex::TypeId element;     // For kArray: the innermost.
  uint32_t first_supertype = 0;
  uint32_t supertype_count = 0;
  const dex::Class* definition = nullptr;  // The app's first, whatever the origin.
  CoreSet core_supertypes;

  bool is_interface() const { return (flags & dex::kAccInterface) != 0; }
};

// The method from which a question is asked. That it runs proves that its class has linked.
struct Viewpoint {
  dex::TypeId owner;   // "None" if nothing is known of the class, which then has no privileges.
  dex::TypeId hidden;  // The class, if it is a copy that another of its name hides.
  uint32_t module = 0;
  uint32_t file = 0;
  std::optional<uint32_t> package;  // As TypeNode has it, if the class has its privileges.
  bool is_static = false;
  bool is_constructor = false;  // Of instances or of the class.
};

class Hierarchy {
 public:
  // A class with more is unknown, which bounds every walk up the hierarchy.
  static constexpr size_t kMaxSupertypes = 128;

  Hierarchy(const dex::Program& program, const LinkInput& input,
            std::span<const dex::TypeId> unverifiable);

  const dex::Symbols& symbols() const { return symbols_; }
  const TypeNode& node(dex::TypeId type) const { return nodes_[type]; }
  // The node of an unknown class if `type` is not visible there, or was interned after linking.
  const TypeNode& node(const Viewpoint& from, dex::TypeId type) const {
    if (type.index >= nodes_.size() || type == from.hidden) return unknown_;
    const TypeNode& found = nodes_[type];
    return found.module == 0 || found.module == from.module ? found : unknown_;
  }
  // The strict supertypes that are not core classes.
  std::span<const dex::TypeId> supertypes(const TypeNode& node) const {
    return std::span(supertypes_).subspan(node.first_supertype, node.supertype_count);
  }
  // Every class whose origin is kApp, after its supertypes.
  std::span<const dex::TypeId> app_classes() const { return app_classes_; }
  dex::TypeId core_type(size_t core_index) const { return core_types_[core_index]; }  // Or "none".

  // What an app class itself declares, or null.
  const dex::Method* declared(const dex::MethodRef& method) const;
  const dex::Method* declared(dex::MethodId id) const { return methods_[id]; }
  const dex::Field* declared(dex::FieldId id) const { return fields_[id]; }

  Viewpoint viewpoint(uint32_t file, const dex::Class& owner, const dex::Method& method) const;

  // Whether `supertype`, which may be `type` itself, is among those listed.
  bool inherits(dex::TypeId type, dex::TypeId supertype) const;
  ir::Answer is_subtype(const Viewpoint& from, dex::TypeId type, dex::TypeId supertype) const;
  ir::Answer is_interface(const Viewpoint& from, dex::TypeId type) const;

  bool loads(const Viewpoint& from, dex::TypeId type) const;
  bool is_accessible(const Viewpoint& from, dex::TypeId type) const;
  bool resolves(const Viewpoint& from, dex::TypeId type) const {
    return loads(from, type) && is_accessible(from, type);
  }
  bool may_use_member(const Viewpoint& from, dex::TypeId declaring, uint32_t flags) const;
  bool is_final(const Viewpoint& from, dex::TypeId type) const;
  bool is_plainly_instantiable(const Viewpoint& from, dex::TypeId type) const;

 private:
  friend class HierarchyBuilder;

  dex::TypeId innermost(const Viewpoint& from, dex::TypeId type) const;
  bool is_direct_supertype(const Viewpoint& from, dex::TypeId type) const;
  ir::Answer is_subclass(const Viewpoint& from, dex::TypeId type, dex::TypeId supertype) const;

  const dex::Symbols& symbols_;
  TypeNode unknown_;
  IdVector<dex::TypeId, TypeNode> nodes_;
  std::vector<dex::TypeId> supertypes_;
  std::vector<dex::TypeId> app_classes_;
  std::vector<dex::TypeId> core_types_;
  std::vector<uint32_t> file_modules_;
  dex::TypeId object_;
  IdVector<dex::MethodId, const dex::Method*> methods_;
  IdVector<dex::FieldId, const dex::Field*> fields_;
};

inline bool is_virtual(uint32_t method_flags) {
  return (method_flags & (dex::kAccStatic | dex::kAccPrivate | dex::kAccConstructor)) == 0;
}

}  // namespace dexmill::passes::linking
