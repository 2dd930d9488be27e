// The platform's classes and members that are known to be on every device from some API level on.
#pragma once

#include <bitset>
#include <cstdint>
#include <span>
#include <string_view>

#include "passes/facts/effects.h"

namespace dexmill::passes::linking {

// Lists are of words that single spaces separate. Classes are named as in `java/lang/Object`.
// Every class is public, and its initializer has no effect that an app can see.
struct CoreClass {
  enum Kind : uint8_t {
    kInterface,
    kFinal,
    kExtensible,  // `finals` and `guarded` are complete, so a subclass can be shown to link.
    kOther,
  };

  std::string_view name;
  Kind kind = kOther;
  // The superclass, then interfaces. Of classes in the table, every superclass is reached by these
  // edges on every version; interfaces may be missing.
  std::string_view supertypes;
  uint8_t since = 1;
  std::string_view finals;  // The names of the final methods that it declares.
  // The names of a class's protected methods, or of all the members of an interface.
  std::string_view guarded;
};

struct CoreMembers {
  std::string_view owner;
  uint32_t flags = 0;
  Behaviour behaviour;       // Of a field: what reading it does, which is nothing for a constant.
  std::string_view members;  // As `name:(I)V` or `name:I`.
  uint8_t since = 1;
};

// Supertypes come before their subtypes.
std::span<const CoreClass> core_classes();
std::span<const CoreMembers> core_methods();
std::span<const CoreMembers> core_fields();

// Classes are numbered by their position in `core_classes`.
using CoreSet = std::bitset<192>;
size_t core_index(std::string_view name);      // The name must be in the table.
const CoreSet& core_supertypes(size_t index);  // With the class itself.

// Whether the class is concrete, has no finalizer, and is allocated by `new-instance` as any other.
bool is_plain_core_class(const CoreClass& core);

// Whether some device may have a class of this name, which would then hide the app's.
bool platform_may_define(std::string_view descriptor);

// Removes and gives the first word of a list.
inline std::string_view take_word(std::string_view& list) {
  const std::string_view word = list.substr(0, list.find(' '));
  list.remove_prefix(word.size() + (word.size() < list.size() ? 1 : 0));
  return word;
}

inline bool has_word(std::string_view list, std::string_view word) {
  while (!list.empty()) {
    if (take_word(list) == word) return true;
  }
  return false;
}

}  // namespace dexmill::passes::linking
