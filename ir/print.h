// The IR as text, which `parse_method` reads back. docs/passes.md describes the form.
#pragma once

#include <string>

#include "ir/method.h"

namespace dexmill::ir {

std::string print(const Method& method, InstId id);
// Blocks that still have instructions, by id.
std::string print(const Method& method);

}  // namespace dexmill::ir
