// The answer to `dexmill why`.
#pragma once

#include "formats/dex/symbols.h"
#include "passes/removal/causes.h"
#include "passes/world/world.h"

namespace dexmill::passes::removal {

// Of the classes, fields and methods that had another before the input was minified.
using OriginalSpellings = std::map<Item, std::string>;

// The chain from a class, field or method to the rule or convention that keeps it.
std::string explain(Item item, const Causes& causes, const dex::Symbols& symbols,
                    const World& world, const OriginalSpellings& originals);

}  // namespace dexmill::passes::removal
