// A program as rules see it: in Java's spelling, with the names that it had before it was minified,
// and with the supertypes that it has in the libraries.
#pragma once

#include <cstdint>
#include <forward_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/dex/program.h"
#include "support/parallel.h"

namespace dexmill::library {
class Library;
}
namespace dexmill::mapping {
class Mapping;
}

namespace dexmill::passes {

struct NamedMember {
  std::string_view name;
  std::string_view type;  // A method's result.
  std::span<const std::string_view> parameters;
  uint32_t flags = 0;  // As rules number them.
  // One of these is null.
  const dex::Field* field = nullptr;
  const dex::Method* method = nullptr;

  // Calls `visit` with the type of each annotation, also those of parameters.
  template <class Visit>
  void for_each_annotation(Visit visit) const {
    const auto visit_all = [&](dex::AnnotationSet set) {
      for (const dex::Annotation* annotation : set) visit(annotation->type);
    };
    if (field != nullptr) return visit_all(field->annotations);
    visit_all(method->annotations);
    for (const dex::AnnotationSet set : method->parameter_annotations) visit_all(set);
  }
};

struct NamedType {
  // A class with more members has them in the order of their names.
  static constexpr size_t kMaxUnsorted = 48;

  std::string name;
  std::vector<const dex::Class*> definitions;  // A type has the members and supertypes of all.
  std::vector<NamedMember> members;
  std::vector<dex::TypeId> supertypes;  // Both lists are of direct ones.
  std::vector<dex::TypeId> subtypes;
  // Those that any member has, each once.
  std::vector<dex::TypeId> member_annotations;
  uint32_t member_flags = 0;
  bool is_superclass = false;  // Of some class, so it is no interface.
  bool is_unresolved = false;  // A supertype that is neither in the input nor in a library.
  bool may_be_platform = false;

  bool is_defined() const { return !definitions.empty(); }

  template <class Visit>
  void for_each_annotation(Visit visit) const {
    for (const dex::Class* definition : definitions) {
      for (const dex::Annotation* annotation : definition->annotations) visit(annotation->type);
    }
  }
};

// Types have the ids of the program's symbols. Those that only a library names come after them.
class NamedTypes {
 public:
  // `mapping` may be null. All arguments outlive this.
  NamedTypes(const dex::Program& program, const library::Library& library,
             const mapping::Mapping* mapping, const ParallelFor& parallel_for);

  const dex::Symbols& symbols() const { return symbols_; }
  const library::Library& library() const { return library_; }
  bool was_minified() const { return mapping_ != nullptr; }

  size_t size() const { return types_.size(); }
  const NamedType& operator[](dex::TypeId id) const { return types_[id]; }
  std::span<const dex::TypeId> defined() const { return defined_; }
  std::span<const dex::TypeId> unresolved() const { return unresolved_; }

 private:
  // What the views of members point to, where the program has no such text.
  struct Storage {
    std::forward_list<std::string> texts;
    std::forward_list<std::vector<std::string_view>> lists;
  };

  void link(dex::TypeId type, dex::TypeId supertype, bool is_superclass);
  void link_libraries();
  void name_parameters();
  void name_members(NamedType& type, Storage& storage) const;
  void restore_names(const dex::Class& definition, std::span<NamedMember> members,
                     Storage& storage) const;

  const dex::Symbols& symbols_;
  const library::Library& library_;
  const mapping::Mapping* mapping_;
  IdVector<dex::TypeId, NamedType> types_;
  std::vector<dex::TypeId> defined_;
  std::vector<dex::TypeId> unresolved_;
  std::vector<std::string_view> parameters_;  // Of all protos, one after another.
  IdVector<dex::ProtoId, uint32_t> first_parameter_;
  std::vector<Storage> storage_;
};

}  // namespace dexmill::passes
