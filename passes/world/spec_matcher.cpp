#include "passes/world/spec_matcher.h"

#include <algorithm>

#include "formats/library/library.h"
#include "formats/mapping/java_names.h"
#include "passes/facts/core_library.h"

namespace dexmill::passes {
namespace {

using rules::Captures;
using rules::forget;
using rules::NamePattern;

constexpr uint32_t kVisibilities = dex::kAccPublic | dex::kAccProtected | dex::kAccPrivate;
// A class with more is taken to extend everything, which bounds the work for each.
constexpr size_t kMaxSupertypes = 256;

bool is_of_java(std::string_view name) {
  return name.starts_with("java.") || name.starts_with("javax.");
}

// Only the latest `...` ever has to take more, so this needs no stack.
bool parameters_match(std::span<const std::optional<NamePattern>> patterns,
                      std::span<const std::string_view> types, Captures& captures) {
  size_t next = 0;
  size_t after_dots = 0;  // If there were any.
  size_t taken_by_dots = 0;
  for (size_t at = 0; at < types.size();) {
    const std::optional<NamePattern>* pattern = next < patterns.size() ? &patterns[next] : nullptr;
    if (pattern != nullptr && !pattern->has_value()) {
      after_dots = ++next;
      taken_by_dots = at;
      if (next == patterns.size()) return true;
    } else if (pattern != nullptr && (*pattern)->matches(types[at], captures)) {
      ++next;
      ++at;
    } else if (after_dots != 0) {
      next = after_dots;
      at = ++taken_by_dots;
    } else {
      return false;
    }
  }
  return std::ranges::none_of(patterns.subspan(next), &std::optional<NamePattern>::has_value);
}

}  // namespace

bool SpecMatcher::has_flags(const rules::Qualifiers& qualifiers, uint32_t flags,
                            bool is_class) const {
  uint32_t required = qualifiers.required;
  uint32_t forbidden = qualifiers.forbidden;
  if ((required | forbidden) == 0) return true;
  if (is_class) {
    // A nested class has these in the source, but not among its flags.
    required &= ~dex::kAccStatic;
    if ((required & (dex::kAccPrivate | dex::kAccProtected)) != 0) required &= ~kVisibilities;
  }
  if (types_.was_minified()) {
    // R8 may have made it public and final since the rule first met it.
    if ((flags & dex::kAccPublic) != 0) required &= ~kVisibilities;
    forbidden &= ~(dex::kAccPublic | dex::kAccFinal);
  }
  const uint32_t visibilities = required & kVisibilities;
  return (flags & forbidden) == 0 && (required & ~kVisibilities & ~flags) == 0 &&
         (visibilities == 0 || (flags & visibilities) != 0);
}

// Where a pattern matches in several ways, its wildcards are left to stand for anything.
template <class Annotated>
bool SpecMatcher::has_annotations(std::span<const NamePattern> patterns, const Annotated& annotated,
                                  Captures& captures) const {
  for (const NamePattern& pattern : patterns) {
    size_t count = 0;
    annotated.for_each_annotation(
        [&](dex::TypeId type) { count += pattern.matches(types_[type].name, captures); });
    if (count == 0) return false;
    if (count > 1) pattern.forget(captures);
  }
  return true;
}

bool SpecMatcher::extends(const rules::Supertype& spec, const NamedType& type, Captures& captures) {
  supertypes_.clear();
  for (const dex::TypeId supertype : type.supertypes) supertypes_.insert(supertype);
  size_t count = 0;
  bool is_in_doubt = false;
  for (size_t next = 0; next < supertypes_.size() && !is_in_doubt; ++next) {
    const NamedType& supertype = types_[supertypes_[next]];
    count += has_annotations(spec.annotations, supertype, captures) &&
             spec.name.matches(supertype.name, captures);
    if (count > 0 && captures.empty()) return true;
    is_in_doubt = next == kMaxSupertypes || hiding_.contains(supertypes_[next]);
    for (const dex::TypeId above : supertype.supertypes) supertypes_.insert(above);
  }
  if (is_in_doubt || count > 1) spec.name.forget(captures);
  for (const NamePattern& annotation : spec.annotations) annotation.forget(captures);
  return is_in_doubt || count > 0;
}

// No class outside the input extends one of the input, the platform extends only the platform, Java
// knows nothing of Android, and an interface extends no class.
void SpecMatcher::find_hiding(const rules::Supertype& spec, const Captures& captures) {
  if (types_.unresolved().empty()) return;
  const NamePattern::Ends ends = spec.name.ends(captures);
  if (ends.is_exact && index_.is_only_in_input(ends.prefix)) return;
  const std::string descriptor = mapping::descriptor_of(ends.prefix + (ends.is_exact ? "" : "*"));
  const std::optional<uint32_t> flags = types_.library().class_flags(descriptor);
  const bool is_class = flags && (*flags & dex::kAccInterface) == 0;
  const bool has_package = std::ranges::count(ends.prefix, '.') > 1;
  // With the SDK at hand, a name of any package is taken to mean one that the SDK or the input has.
  const bool may_be_platform =
      linking::platform_may_define(descriptor) ||
      (!ends.is_exact && !has_package && !types_.library().contains("Landroid/app/Activity;"));
  for (const dex::TypeId id : types_.unresolved()) {
    const NamedType& type = types_[id];
    if (type.may_be_platform && !may_be_platform) continue;
    if (is_of_java(type.name) && ends.prefix.starts_with("android.")) continue;
    if (is_class && !type.is_superclass && ends.prefix != "java.lang.Object") continue;
    hiding_.insert(id);
  }
}

void SpecMatcher::for_each_class(const rules::ClassSpec& spec, Needs needs, Captures& captures,
                                 const std::function<void(dex::TypeId)>& visit) {
  forget(captures, spec.first_wildcard, spec.end_wildcard);
  hiding_.clear();
  if (spec.extends) find_hiding(*spec.extends, captures);
  index_.find(spec, needs, captures, hiding_.members(), candidates_);
  const bool allows_any_flags = (spec.qualifiers.required | spec.qualifiers.forbidden) == 0;
  for (const dex::TypeId id : candidates_.members()) {
    const NamedType& type = types_[id];
    const auto is_of_kind = [&](const dex::Class* definition) {
      return has_flags(spec.qualifiers, definition->flags, true);
    };
    const auto is_declared = [&](const rules::MemberSpec& member) {
      const bool found = for_each_member(member, type, captures, [](auto&) { return false; });
      forget(captures, member.first_wildcard, member.end_wildcard);
      return found;
    };
    forget(captures, spec.first_wildcard, spec.end_wildcard);
    if ((allows_any_flags ? type.is_defined()
                          : std::ranges::any_of(type.definitions, is_of_kind)) &&
        has_annotations(spec.qualifiers.annotations, type, captures) &&
        spec.names.matches(type.name, captures) &&
        (!spec.extends || extends(*spec.extends, type, captures)) &&
        (needs != Needs::kEveryMember || std::ranges::all_of(spec.members, is_declared))) {
      visit(id);
    }
  }
}

std::span<const NamedMember> SpecMatcher::candidates(const rules::MemberSpec& spec,
                                                     const NamedType& owner,
                                                     const Captures& captures) const {
  if ((spec.qualifiers.required & ~kVisibilities & ~owner.member_flags) != 0) return {};
  for (const NamePattern& pattern : spec.qualifiers.annotations) {
    Captures none;
    const auto is_wanted = [&](dex::TypeId id) { return pattern.matches(types_[id].name, none); };
    if (std::ranges::none_of(owner.member_annotations, is_wanted)) return {};
  }
  if (owner.members.size() <= NamedType::kMaxUnsorted) return owner.members;
  const std::string prefix = spec.name.ends(captures).prefix;
  return std::ranges::equal_range(
      owner.members, std::string_view(prefix), {},
      [&](const NamedMember& member) { return member.name.substr(0, prefix.size()); });
}

// The name rules out most. But a reference needs the wildcards before it, so with captures the
// order is that of the rule's text.
bool SpecMatcher::matches(const rules::MemberSpec& spec, const NamedMember& member,
                          Captures& captures) const {
  return has_flags(spec.qualifiers, member.flags, false) &&
         (!captures.empty() || spec.name.matches(member.name, captures)) &&
         has_annotations(spec.qualifiers.annotations, member, captures) &&
         spec.type.matches(member.type, captures) && spec.name.matches(member.name, captures) &&
         parameters_match(spec.parameters, member.parameters, captures);
}

}  // namespace dexmill::passes
