// Removes constant and unused parameters, unused receivers and unused results.
#pragma once

#include "passes/signatures/signature_plan.h"

namespace dexmill::passes::signatures {

// `closed` describes `program` and `world`, and is void afterwards. False if nothing changed, in
// which case the pass's counters mean nothing.
bool change_signatures(const values::ClosedProgram& closed, KnownValues& known,
                       const Setting& setting, dex::Program& program, World& world,
                       SignaturesPass& pass);

void put_direct_methods_first(dex::Class& owner, const dex::Symbols& symbols);

}  // namespace dexmill::passes::signatures
