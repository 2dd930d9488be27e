// Finds the class and the name that each reflective look-up in a method is given.
#pragma once

#include <vector>

#include "formats/dex/code.h"
#include "passes/removal/library_uses.h"

namespace dexmill::passes::removal {

struct Lookup {
  Uses finds = 0;
  // A known class may be one that the program has no type for.
  bool knows_class = false;
  dex::TypeId owner;
  bool takes_name = false;
  dex::StringId name;  // "None" if it is not known.
};

// Constants are followed only until paths join.
std::vector<Lookup> find_lookups(const dex::Code& code, const dex::Symbols& symbols,
                                 const IdVector<dex::MethodId, Uses>& uses);

// The type that `Class.forName` gives for `name`, or "none".
dex::TypeId find_class_named(const dex::Symbols& symbols, std::string_view name);

}  // namespace dexmill::passes::removal
