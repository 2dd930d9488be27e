// Turns the stack traces of optimized code into those of its source.
#pragma once

#include <string>
#include <string_view>

#include "formats/mapping/mapping.h"

namespace dexmill::mapping {

// `text` may hold any number of traces. All else in it, and its line ends, stay as they are.
Result<std::string> retrace(const Mapping& mapping, std::string_view text);

}  // namespace dexmill::mapping
