// Checks what every pass may take for granted: the invariants at the top of method.h, that each
// instruction has the operands and edges of its kind, that every definition dominates its uses, and
// that no handler sees the value of the instruction that threw. Types are the verifier's matter.
#pragma once

#include "ir/cfg.h"
#include "ir/method.h"
#include "support/result.h"

namespace dexmill::ir {

// Names the first fault, with its block or instruction. Empties the unreachable blocks.
Status check_structure(const Method& method, Cfg& cfg);

}  // namespace dexmill::ir
