// Outlining from end to end: search, selection, bodies, calls and classes.
#pragma once

#include "passes/outlining/context.h"

namespace dexmill::passes::outlining {

// `cx.program` is `program`, whose facts were linked after `Holdings::intern`. Whatever pointed to
// a dex::Class is void afterwards.
void outline_program(const Context& cx, dex::Program& program, OutlinePass& counts,
                     const ParallelFor& parallel_for);

}  // namespace dexmill::passes::outlining
