// Why each thing is alive: the first thing that needed it.
#pragma once

#include <compare>
#include <cstdint>
#include <map>

#include "formats/dex/symbols.h"

namespace dexmill::passes::removal {

// Something that a trace finds to be needed.
struct Item {
  enum class Is : uint8_t {
    kNothing,
    kClass,
    kWholeClass,
    kInitialization,
    kInstance,        // An object of exactly this class.
    kOutsideSubtype,  // An object of a subclass or proxy that the app does not define.
    kSubtypeInstance,
    kField,
    kDeclaration,
    kOutsideCall,
    kCode,
  };
  Is what = Is::kNothing;
  uint32_t index = 0;

  static Item of(dex::TypeId id) { return {Is::kClass, id.index}; }
  static Item of(dex::FieldId id) { return {Is::kField, id.index}; }
  static Item of(dex::MethodId id) { return {Is::kDeclaration, id.index}; }
  static Item code(dex::MethodId id) { return {Is::kCode, id.index}; }

  dex::TypeId type() const { return dex::TypeId(index); }
  dex::FieldId field() const { return dex::FieldId(index); }
  dex::MethodId method() const { return dex::MethodId(index); }
  bool is_method() const { return what >= Is::kDeclaration; }

  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend auto operator<=>(const Item&, const Item&) = default;
};

// Reads as "the item `how` `from`", such as "is called by" a method.
struct Cause {
  const char* how = nullptr;  // Null if the item is pinned. `from` is then its class, or nothing.
  Item from;
};

// A cause is always found before its effect, so every chain ends.
using Causes = std::map<Item, Cause>;

}  // namespace dexmill::passes::removal
