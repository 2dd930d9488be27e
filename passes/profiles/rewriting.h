// Makes a profile's rules follow the code. Passes record nothing but what they did, on the methods
// themselves, so the result does not depend on the order in which they ran.
#pragma once

#include "formats/dex/program.h"
#include "formats/profile/rule_set.h"

namespace dexmill::passes {

// Which of the methods that a callee was inlined into take its flags.
enum class InlinedFlags : uint8_t {
  // No compiled code then moves into an uncompiled method.
  kToAllCallers,
  // For rules that say what ran: only if the callee is gone and none of its callers has a rule.
  kOnlyIfLost,
};

// From rules in the input's ids to rules in the present ones. Those that there were keep their
// order, and new ones follow, sorted. A removed name keeps its rule, which no file's tables reach.
profile::RuleSet rewrite_rules(const profile::RuleSet& input, const dex::Program& program,
                               InlinedFlags inlined_flags);

}  // namespace dexmill::passes
