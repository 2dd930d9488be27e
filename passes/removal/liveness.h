#pragma once

#include "passes/removal/trace.h"
#include "passes/world/world.h"

namespace dexmill::passes::removal {

// What a trace proves of the code that remains.
Liveness find_liveness(const Trace& trace);

}  // namespace dexmill::passes::removal
