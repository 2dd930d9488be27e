#pragma once

#include "passes/removal/removal_pass.h"
#include "passes/removal/trace.h"

namespace dexmill::passes::removal {

// Removes from the program that was traced all that the trace did not reach. The trace and its
// graph are void afterwards.
void sweep(dex::Program& program, const Trace& trace, RemovalPass& counts);

}  // namespace dexmill::passes::removal
