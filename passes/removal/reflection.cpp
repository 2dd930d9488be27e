#include "passes/removal/reflection.h"

#include <cctype>
#include <utility>

#include "passes/removal/lookups.h"

namespace dexmill::passes::removal {
namespace {

using dex::StringId;
using dex::TypeId;

constexpr uint32_t kNoMember = UINT32_MAX;
// R8 rewrites a name in a string only where it knows the class, so a look-up in an unknown class
// does not mean one of the many members that R8 gave a name this short.
constexpr size_t kMaxCommonMinifiedLength = 2;

}  // namespace

Reflection::Reflection(Marks& marks)
    : marks_(marks),
      graph_(marks.graph()),
      symbols_(graph_.symbols()),
      uses_(find_library_uses(symbols_)),
      strings_(symbols_.string_count()) {}

// Propagating constants may part the name from the class, so the pin holds for good.
template <class Member>
void Reflection::keep(Member id, Item from) {
  marks_.keep(id, {"may be found by reflection in", from});
  marks_.ledger().confirm(id);
}

// Those of the type and its supertypes whose names pass the test.
template <class Test>
void Reflection::keep_members(TypeId type, Uses finds, Item from, Test test) {
  for (const TypeId supertype : graph_.supertypes(type)) {
    const dex::Class* definition = graph_.node(supertype).definition;
    if (definition == nullptr) continue;
    for (const dex::Field& field : definition->fields) {
      if ((finds & kFindsField) != 0 && test(symbols_.field(field.id).name)) keep(field.id, from);
    }
    for (const dex::Method& method : definition->methods) {
      const StringId name = symbols_.method(method.id).name;
      if (!test(name)) continue;
      const std::string_view text = symbols_.text(name);
      const bool is_wanted = text.starts_with('<') ? (finds & kFindsConstructor) != 0 &&
                                                         supertype == type && text == "<init>"
                                                   : (finds & kFindsMethod) != 0;
      if (is_wanted) keep(method.id, from);
    }
  }
}

void Reflection::add_class(TypeId live) {
  const dex::Class& definition = *graph_.node(live).definition;
  if ((definition.flags & dex::kAccInterface) != 0) live_interfaces_.push_back(live);
  if (named_by_.empty()) return;
  for (const dex::Field& field : definition.fields) {
    const StringId name = symbols_.field(field.id).name;
    if ((strings_[name] & kNamesField) != 0) keep(field.id, named_by_[name]);
  }
  for (const dex::Method& method : definition.methods) {
    const StringId name = symbols_.method(method.id).name;
    if ((strings_[name] & kNamesMethod) != 0) keep(method.id, named_by_[name]);
  }
}

void Reflection::add_literal(TypeId type, Cause cause) {
  while (const TypeId element = symbols_.component(type)) type = element;
  if (marks_.has(type, kReflected)) return;
  marks_.reflect(type, cause);
  if (graph_.node(type).has_flag(dex::kAccInterface)) literal_interfaces_.emplace_back(type, cause);
}

TypeId Reflection::add_string(StringId string, Item from) {
  if ((strings_[string] & kNamesNoClass) != 0) return {};
  const TypeId type = find_class_named(symbols_, symbols_.text(string));
  if (!type || graph_.node(type).definition == nullptr) {
    strings_[string] |= kNamesNoClass;
    return {};
  }
  add_literal(type, {"is named by a string in", from});
  keep_members(type, kFindsConstructor, from, [](StringId) { return true; });
  return type;
}

void Reflection::add_code(const dex::Method& method, Mentions& mentions) {
  const Item from = Item::code(method.id);
  observed_ |= mentions.uses;
  for (const TypeId type : mentions.classes) add_literal(type, {"is a class literal in", from});
  for (const StringId string : mentions.strings) {
    if (const TypeId named = add_string(string, from)) mentions.classes.push_back(named);
  }
  if ((mentions.uses & kFindsMember) != 0) add_lookups(method, mentions);
  if ((mentions.uses & kFindsAccessors) != 0) add_accessors(mentions, from);
  if ((mentions.uses & kMakesObjects) != 0) add_made_objects(mentions, from);
  for (const TypeId type : mentions.casts) casts_.emplace_back(type, from);
  if (mentions.strings.empty()) return;

  // A class beside one of its members' names may be on its way to a helper that looks it up.
  for (const StringId string : mentions.strings) strings_[string] |= kInThisMethod;
  const auto is_here = [&](StringId name) { return (strings_[name] & kInThisMethod) != 0; };
  if ((mentions.uses & kFindsMember) != 0) mentions.classes.push_back(graph_.owner(method.id));
  std::ranges::sort(mentions.classes);
  const auto repeats = std::ranges::unique(mentions.classes);
  mentions.classes.erase(repeats.begin(), repeats.end());
  for (const TypeId type : mentions.classes) {
    keep_members(type, kFindsField | kFindsMethod, from, is_here);
  }
  add_own_fields(method, mentions);
  for (const StringId string : mentions.strings) strings_[string] &= ~kInThisMethod;
}

// A message of protobuf-lite lists its fields by name in an array. R8 may have renamed them.
void Reflection::add_own_fields(const dex::Method& method, const Mentions& mentions) {
  const auto is_generated = [&](StringId name) { return symbols_.text(name).ends_with('_'); };
  if (!mentions.makes_object_array && std::ranges::none_of(mentions.strings, is_generated)) return;
  const dex::Class* owner = graph_.node(graph_.owner(method.id)).definition;
  if (owner == nullptr) return;
  for (const dex::Field& field : owner->fields) {
    const StringId name = symbols_.field(field.id).name;
    if ((strings_[name] & kInThisMethod) != 0 && (field.flags & dex::kAccStatic) == 0) {
      keep(field.id, Item::code(method.id));
    }
  }
}

void Reflection::add_lookups(const dex::Method& method, const Mentions& mentions) {
  const Item from = Item::code(method.id);
  Uses of_unknown_names = 0;
  for (const Lookup& lookup : find_lookups(*method.code, symbols_, uses_)) {
    if (lookup.knows_class) {
      if (!lookup.owner) continue;
      keep_members(lookup.owner, lookup.finds, from,
                   [&](StringId name) { return !lookup.name || name == lookup.name; });
    } else if (lookup.name) {
      add_name(lookup.name, lookup.finds, from);
    } else {
      of_unknown_names |= lookup.takes_name ? lookup.finds : 0;
      if (lookup.takes_name) continue;
      for (const TypeId type : mentions.classes) {
        keep_members(type, lookup.finds, from, [](StringId) { return true; });
      }
    }
  }
  if (of_unknown_names == 0) return;
  for (const StringId string : mentions.strings) add_name(string, of_unknown_names, from);
}

void Reflection::add_accessors(const Mentions& mentions, Item from) {
  for (const StringId string : mentions.strings) {
    std::string property(symbols_.text(string));
    if (property.empty()) continue;
    property[0] = char(std::toupper(static_cast<unsigned char>(property[0])));
    for (const char* prefix : {"get", "is", "set"}) {
      if (const StringId name = symbols_.find_string(prefix + property)) {
        add_name(name, kFindsMethod, from);
      }
    }
  }
}

// What the result is cast to is all that is known of it.
void Reflection::add_made_objects(const Mentions& mentions, Item from) {
  for (const TypeId type : mentions.casts) {
    add_literal(type, {"may be made by reflection in", from});
  }
  if ((mentions.uses & kMakesProxies) != 0 && (mentions.uses & kListsInterfaces) != 0) {
    proxies_any_interface_ = from;
  }
}

void Reflection::index_members() {
  first_member_.assign(symbols_.string_count(), kNoMember);
  const auto add = [&](StringId name, Item member) {
    members_.emplace_back(member, std::exchange(first_member_[name], members_.size()));
  };
  for (const TypeId type : graph_.defined_types()) {
    const dex::Class& definition = *graph_.node(type).definition;
    for (const dex::Field& field : definition.fields) {
      add(symbols_.field(field.id).name, Item::of(field.id));
    }
    for (const dex::Method& method : definition.methods) {
      add(symbols_.method(method.id).name, Item::of(method.id));
    }
  }
}

// The class is not known, so the members of that name stay in every class that does.
void Reflection::add_name(StringId name, Uses finds, Item from) {
  static_assert(Uses{kNamesField} == kFindsField && Uses{kNamesMethod} == kFindsMethod);
  finds &= (kFindsField | kFindsMethod) & ~Uses{strings_[name]};
  const std::string_view text = symbols_.text(name);
  if (finds == 0 || text.starts_with('<') ||
      (marks_.was_minified() && text.size() <= kMaxCommonMinifiedLength)) {
    return;
  }
  strings_[name] |= finds;
  named_by_.emplace(name, from);
  if (first_member_.empty()) index_members();
  for (uint32_t at = first_member_[name]; at != kNoMember; at = members_[at].second) {
    const Item member = members_[at].first;
    if ((finds & (member.is_method() ? kFindsMethod : kFindsField)) == 0) continue;
    if (member.is_method()) {
      if (marks_.has(graph_.owner(member.method()), kLive)) keep(member.method(), from);
    } else if (marks_.has(graph_.owner(member.field()), kLive)) {
      keep(member.field(), from);
    }
  }
}

void Reflection::settle() {
  // ProGuard, and R8 outside its full mode, take a cast as a sign that there are such objects, so
  // rules need not mention a class that only a deserializer makes.
  if ((observed_ & kMakesObjects) != 0) {
    for (const auto& [type, from] : std::exchange(casts_, {})) {
      if (graph_.node(type).has_flag(dex::kAccAbstract | dex::kAccInterface)) continue;
      marks_.instantiate(type, {"may be made by reflection, since it is cast to in", from});
    }
  }
  if ((observed_ & kMakesProxies) == 0) return;
  for (const auto& [type, cause] : std::exchange(literal_interfaces_, {})) {
    marks_.expose(type, cause);
  }
  if (proxies_any_interface_.what == Item::Is::kNothing) return;
  for (const TypeId type : std::exchange(live_interfaces_, {})) {
    marks_.expose(type, {"may be made by", proxies_any_interface_});
  }
}

}  // namespace dexmill::passes::removal
