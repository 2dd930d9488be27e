// The answer to `dexmill why`.
#pragma once

#include "formats/dex/symbols.h"
#include "passes/removal/causes.h"
#include "passes/world/world.h"

namespace dexmill::passes::removal {

// The chain from a class, field or method to the rule or convention that keeps it.
std::string explain(Item item, const Causes& causes, const dex::Symbols& symbols,
                    const World& world);

}  // namespace dexmill::passes::removal
