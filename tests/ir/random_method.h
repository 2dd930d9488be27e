// Random methods that press on register allocation, and an interpreter for them.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/dex/program.h"
#include "ir/method.h"

namespace dexmill::text_tests {

// A valid method of LT; that always ends. It keeps `variables` ints and longs alive through
// arithmetic, calls with up to 14 argument words, swaps, branches, switches, loops and tries.
dex::Method random_method(uint32_t seed, uint32_t variables, dex::Symbols& symbols, Arena& arena);

// Runs such a method on a few arguments, and gives every call's callee and arguments. What a call
// returns, and whether it throws, depends on all that came before.
std::vector<int64_t> observe(const ir::Method& method);

}  // namespace dexmill::text_tests
