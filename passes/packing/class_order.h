// The order of class definitions.
#pragma once

#include <vector>

#include "formats/dex/startup.h"
#include "formats/profile/rule_set.h"

namespace dexmill::passes {

// The classes that the rules name or whose methods they name, with their supertypes. Rules that
// name no method stand for all the methods of their classes.
dex::Startup find_startup(const profile::RuleSet& rules, const dex::Program& program);

// Puts the startup classes first, and each class after its supertypes, and otherwise keeps the
// order. False, with nothing changed, if a class is its own supertype.
bool order_classes(std::vector<dex::Class>& classes, const dex::Startup& startup);

}  // namespace dexmill::passes
