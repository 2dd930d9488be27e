// Pins what keep rules match.
#pragma once

#include <span>

#include "formats/rules/rules.h"
#include "passes/world/named_types.h"
#include "passes/world/pinner.h"

namespace dexmill::passes {

// The condition of an `-if` holds for whatever is in the input, reachable or not.
void pin_by_rules(std::span<const rules::KeepRule> rules, const NamedTypes& types,
                  const ParallelFor& parallel_for, Pinner& pinner);

}  // namespace dexmill::passes
