// Which members may have users that the app's code does not show.
#pragma once

#include <vector>

#include "passes/values/families.h"
#include "passes/values/program_code.h"

namespace dexmill::passes::values {

// It starts from the pins, and adds what the classes themselves give reason to doubt.
class Exposure {
 public:
  Exposure(const dex::Program& program, const ProgramCode& code, const ProgramFacts::Tables& tables,
           const Families& families, const ParallelFor& parallel_for);

  // Unseen code may call or override a method of its family.
  bool is_open(dex::MethodId definition) const {
    return open_families_[families_.head(definition).index];
  }
  // Unseen code may write it.
  bool is_open(dex::FieldId definition) const { return open_fields_[definition.index]; }
  // Unseen code may use anything that it declares.
  bool is_open(dex::TypeId type) const { return open_classes_[type.index]; }
  // Reflection may make an instance of it or of a subclass, by any constructor or by none.
  bool is_made_outside(dex::TypeId type) const { return made_outside_[type.index]; }

  bool is_serializable(dex::TypeId type) const;
  // Serialization hashes the class's members and their flags, since it has no number of its own.
  bool has_implicit_serial_number(const dex::Class& owner) const;

 private:
  struct Doubts {
    std::vector<dex::MethodId> miscalled;
    std::vector<dex::TypeId> named_interfaces;
  };

  void open(dex::MethodId definition);
  void open_namesakes(dex::MethodId reference);
  void open_namesakes(dex::FieldId reference);
  void open_virtual_methods(dex::TypeId type);
  void open_members(const dex::Class& owner);
  void open_above_opaque(const dex::Class& owner, uint32_t module);
  void add_class(const dex::Class& owner);
  void add_handles();
  void find_doubts(const dex::Code& code, Doubts& doubts) const;

  const ProgramFacts::Tables& tables_;
  const linking::Hierarchy& hierarchy_;
  const dex::Symbols& symbols_;
  const Families& families_;
  dex::TypeId serializable_;
  std::vector<bool> open_families_;  // By head.
  std::vector<bool> open_fields_;
  std::vector<bool> open_classes_;
  std::vector<bool> made_outside_;
  std::vector<bool> virtuals_opened_;
};

template <class Symbol>
bool is_pinned(const World& world, Symbol id) {
  return world.pins.has(id, kKept) || world.pins.has(id, kFrozen);
}

bool has_visible_annotation(dex::AnnotationSet annotations);

// Whether a method with these flags can be called by this kind of plain invoke.
bool suits(dex::Opcode invoke, uint32_t flags);

// Whether a class could come to override or hide a method of Object by this name.
bool is_name_in_object(std::string_view name);

}  // namespace dexmill::passes::values
