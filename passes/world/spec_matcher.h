// Decides which classes and members a rule's specification picks. In doubt it picks them.
#pragma once

#include <functional>
#include <span>

#include "passes/world/class_index.h"

namespace dexmill::passes {

// For one thread. Matching sets the captures of the wildcards in what was matched.
class SpecMatcher {
 public:
  SpecMatcher(const NamedTypes& types, const ClassIndex& index)
      : types_(types),
        index_(index),
        candidates_(types.size()),
        supertypes_(types.size()),
        hiding_(types.size()) {}

  // Visits each class of the input that has the specification's qualifiers, name and supertype,
  // and with Needs::kEveryMember declares a match of each of its members.
  void for_each_class(const rules::ClassSpec& spec, Needs needs, rules::Captures& captures,
                      const std::function<void(dex::TypeId)>& visit);

  // Visits each match that the class declares, until `visit` returns false. Gives whether it did.
  template <class Visit>
  bool for_each_member(const rules::MemberSpec& spec, const NamedType& owner,
                       rules::Captures& captures, Visit visit) const {
    for (const NamedMember& member : candidates(spec, owner, captures)) {
      if ((member.field != nullptr ? spec.fields : spec.methods) &&
          matches(spec, member, captures) && !visit(member)) {
        return true;
      }
    }
    return false;
  }

 private:
  std::span<const NamedMember> candidates(const rules::MemberSpec& spec, const NamedType& owner,
                                          const rules::Captures& captures) const;
  bool matches(const rules::MemberSpec& spec, const NamedMember& member,
               rules::Captures& captures) const;
  bool has_flags(const rules::Qualifiers& qualifiers, uint32_t flags, bool is_class) const;
  template <class Annotated>
  bool has_annotations(std::span<const rules::NamePattern> patterns, const Annotated& annotated,
                       rules::Captures& captures) const;
  bool extends(const rules::Supertype& spec, const NamedType& type, rules::Captures& captures);
  void find_hiding(const rules::Supertype& spec, const rules::Captures& captures);

  const NamedTypes& types_;
  const ClassIndex& index_;
  TypeSet candidates_;
  TypeSet supertypes_;
  TypeSet hiding_;  // The unresolved types that may extend the current rule's supertype.
};

}  // namespace dexmill::passes
