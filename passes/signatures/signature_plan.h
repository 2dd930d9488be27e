// Decides each family's new signature.
#pragma once

#include <vector>

#include "passes/signatures/signatures_pass.h"
#include "passes/signatures/usage.h"

namespace dexmill::passes::signatures {

// Of one reference or definition.
struct Change {
  dex::MethodId id;  // "None" if nothing changes. It stays the same if only the receiver goes.
  Arguments removed = 0;
  bool drops_receiver = false;
  bool drops_result = false;
};
using Changes = IdVector<dex::MethodId, Change>;  // By the old id.

// Interns the new names in `symbols`, which are the program's, and adds to the pass's counters.
Changes plan_signatures(const values::ClosedProgram& closed, const Usage& usage,
                        const KnownValues& known, const Setting& setting, dex::Symbols& symbols,
                        SignaturesPass& pass);

}  // namespace dexmill::passes::signatures
