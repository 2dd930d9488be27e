#pragma once

#include "formats/dex/program.h"
#include "passes/world/pins.h"

namespace dexmill::passes {

// Pins as kNotInlined the methods that read a stack trace, and their callers three levels up, since
// they may count its frames.
void pin_stack_readers(const dex::Program& program, Pins& pins);

}  // namespace dexmill::passes
