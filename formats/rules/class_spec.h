// The part of a rule that picks classes and members.
#pragma once

#include "formats/rules/rules.h"
#include "formats/rules/scanner.h"

namespace dexmill::rules {

// `first_wildcard` is how many the rule has had so far.
Result<ClassSpec> parse_class_spec(Scanner& in, uint32_t first_wildcard = 0);

// Names with commas between them, each of which may be negated.
Result<NameList> parse_name_list(Scanner& in, NamePattern::Of of);

}  // namespace dexmill::rules
