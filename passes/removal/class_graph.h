// The app's classes with all their supertypes, those of the library too. Where the facts' Hierarchy
// lists what is certain on every device, this lists what is possible on some.
#pragma once

#include <algorithm>
#include <map>
#include <span>
#include <vector>

#include "formats/dex/program.h"
#include "passes/removal/library_types.h"

namespace dexmill::passes::removal {

// These hold of a class if they hold of any of its supertypes.
enum Trait : uint8_t {
  // A strict supertype is missing, or may not be the one that the app defines.
  kUnknownSupertype = 1,
  kLibrarySupertype = 2,  // One that is not plain.
  kAndroidSupertype = 4,
  kMayBeSerializable = 8,
  kMayHaveFinalizer = 16,
  // It overrides a method with less access. ART then lets no other package override that one.
  kNarrowsAccess = 64,
  kInitializesInterface = 32,  // An interface has both default methods and an initializer.
};

struct ClassNode {
  const dex::Class* definition = nullptr;  // The app's first.
  const LibraryType* library = nullptr;
  uint64_t method_names = 0;  // A Bloom filter.
  dex::TypeId superclass;     // "None" where the chain of definitions ends.
  dex::MethodId initializer;
  uint32_t module = 0;
  uint32_t first_supertype = 0;
  uint16_t supertype_count = 0;
  uint8_t traits = 0;
  bool is_opaque = false;  // The platform may have a class of its name.
  // It has copies or is illegal, so it stays whole if it stays at all.
  bool is_irregular = false;

  bool has(Trait trait) const { return (traits & trait) != 0; }
  bool has_flag(uint32_t any_of) const {
    return definition != nullptr && (definition->flags & any_of) != 0;
  }
  // The definition is certainly what the device runs.
  bool is_certain() const { return definition != nullptr && !is_opaque && !is_irregular; }
};

class ClassGraph {
 public:
  // Without `library`, every class that the app does not define is unknown.
  ClassGraph(const dex::Program& program, const LibraryTypes* library,
             std::span<const dex::TypeId> unverifiable);

  const dex::Program& program() const { return program_; }
  const dex::Symbols& symbols() const { return program_.symbols; }
  const ClassNode& node(dex::TypeId type) const { return nodes_[type]; }
  std::span<const dex::TypeId> defined_types() const { return defined_types_; }
  // Each definition, the first one first.
  std::vector<const dex::Class*> copies(dex::TypeId type) const;

  // The type itself first, and then in the order in which fields are looked for.
  std::span<const dex::TypeId> supertypes(dex::TypeId type) const {
    const ClassNode& found = nodes_[type];
    return std::span(supertypes_).subspan(found.first_supertype, found.supertype_count);
  }
  bool inherits(dex::TypeId type, dex::TypeId supertype) const {
    const std::span<const dex::TypeId> all = supertypes(type);
    return supertype && std::ranges::find(all, supertype) != all.end();
  }

  // What a class itself declares, or null.
  const dex::Method* declared(dex::MethodId id) const { return methods_[id]; }
  const dex::Field* declared(dex::FieldId id) const { return fields_[id]; }
  const dex::Method* declared(const dex::MethodRef& method) const;
  const dex::Field* declared(const dex::FieldRef& field) const;
  // The nearest in the owner and its superclasses, or null.
  const dex::Method* resolve(dex::MethodRef method) const;
  // Replaces `found` with the virtual ones in the owner's interfaces.
  void find_in_interfaces(dex::MethodRef method, std::vector<const dex::Method*>& found) const;

  dex::TypeId owner(dex::MethodId id) const { return symbols().method(id).owner; }
  dex::TypeId owner(dex::FieldId id) const { return symbols().field(id).owner; }
  bool in_same_package(dex::TypeId one, dex::TypeId other) const;

 private:
  enum class State : uint8_t { kWaiting, kOpen, kLinked };

  void define(const dex::Class& definition, uint32_t module, const LibraryTypes* library);
  void link_all(const LibraryTypes* library);
  void list_parents(dex::TypeId type, std::vector<dex::TypeId>& parents) const;
  void link(dex::TypeId type, std::span<const dex::TypeId> parents);
  bool narrows_access(const ClassNode& node) const;
  uint8_t own_traits(dex::TypeId type) const;

  const dex::Program& program_;
  dex::StringId initializer_name_;
  dex::StringId finalizer_name_;
  IdVector<dex::TypeId, ClassNode> nodes_;
  IdVector<dex::TypeId, State> states_;
  IdVector<dex::TypeId, dex::TypeId> listed_for_;
  std::vector<dex::TypeId> supertypes_;
  std::vector<dex::TypeId> defined_types_;
  std::multimap<dex::TypeId, const dex::Class*> later_copies_;
  IdVector<dex::MethodId, const dex::Method*> methods_;
  IdVector<dex::FieldId, const dex::Field*> fields_;
};

inline bool is_default_method(const dex::Method& method) {
  return (method.flags &
          (dex::kAccStatic | dex::kAccPrivate | dex::kAccConstructor | dex::kAccAbstract)) == 0;
}

}  // namespace dexmill::passes::removal
