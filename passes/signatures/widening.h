// Makes classes and members public, so that the code that names them can move to any class.
#pragma once

#include "passes/inlining/portability.h"
#include "passes/signatures/signatures_pass.h"
#include "passes/values/propagation.h"

namespace dexmill::passes::signatures {

// Without -allowaccessmodification it widens only members that the `hot` code names, and only as
// far as reflection cannot tell. `closed` describes `program`, and is void afterwards.
void widen_access(const values::ClosedProgram& closed, const Portability& portability,
                  std::span<const PlannedMethod> hot, dex::Program& program, SignaturesPass& pass);

}  // namespace dexmill::passes::signatures
