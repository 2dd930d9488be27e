// An independent check of register allocation. It knows nothing of live ranges, bundles or frames:
// it runs the machine code on symbols, and confirms that each operand's register holds its value.
#pragma once

#include "ir/lower/machine.h"
#include "support/result.h"

namespace dexmill::ir {

// `code` is as emitted, before its blocks are tidied.
Status check_allocation(const Method& method, const MachineCode& code);

}  // namespace dexmill::ir
