// Narrows down the classes that a rule can match, so that it need not be tried on all of them.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "formats/rules/rules.h"
#include "passes/world/named_types.h"
#include "passes/world/type_set.h"

namespace dexmill::passes {

// What a class must declare or inherit for a rule to have an effect on it.
enum class Needs : uint8_t { kNoMember, kSomeMember, kEveryMember };

// Const members are safe on any thread.
class ClassIndex {
 public:
  explicit ClassIndex(const NamedTypes& types);

  // Whether the names in `spec` leave so many classes that `add_details` could help.
  bool is_wide(const rules::ClassSpec& spec, const rules::Captures& captures) const;
  // Also indexes the ends of names, annotations and members, which pays only for many wide rules.
  void add_details(const ParallelFor& parallel_for);

  // Fills `found` with every class that may match, and with other types. `hiding` are the
  // unresolved types that may extend the supertype that the rule asks for.
  void find(const rules::ClassSpec& spec, Needs needs, const rules::Captures& captures,
            std::span<const dex::TypeId> hiding, TypeSet& found) const;

  // Whether the input defines the class, and the platform cannot.
  bool is_only_in_input(std::string_view name) const;

 private:
  struct Entry {
    std::string_view name;
    dex::TypeId type;
  };
  using Entries = std::span<const Entry>;

  // From names to the types that have them.
  struct Names {
    std::vector<Entry> by_start;
    std::vector<Entry> by_end;  // May be empty.

    void sort_starts();
    void sort_ends();
    Entries find(const rules::NamePattern& pattern, const rules::Captures& captures) const;
  };

  std::vector<Entries> by_name(const rules::NameList& list, const rules::Captures& captures) const;
  Entries by_member(const rules::MemberSpec& spec, const rules::Captures& captures) const;
  bool insert_with_subtypes(std::span<const Entries> roots, size_t limit, TypeSet& found) const;

  const NamedTypes& types_;
  Names classes_;
  bool has_details_ = false;
  Names class_annotations_;
  Names member_names_;
  Names member_types_;  // Those of parameters and annotations too.
};

}  // namespace dexmill::passes
