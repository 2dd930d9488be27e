// Finds what every parameter, result and field of a closed world always holds.
#pragma once

#include "passes/values/exposure.h"
#include "passes/values/values_pass.h"

namespace dexmill::passes::values {

// What the analyses of a closed world start from. `facts` has such a world, and outlives this.
struct ClosedProgram {
  ClosedProgram(const dex::Program& whole, const ProgramFacts& linked, const ParallelFor& threads)
      : program(whole),
        facts(linked),
        tables(linked.tables()),
        parallel_for(threads),
        code(whole),
        families(tables),
        exposure(whole, code, tables, families, threads) {}
  ClosedProgram(const ClosedProgram&) = delete;

  const dex::Program& program;
  const ProgramFacts& facts;
  const ProgramFacts::Tables& tables;
  const ParallelFor& parallel_for;
  const ProgramCode code;
  const Families families;
  const Exposure exposure;
};

// The least fixed point, which no order of the methods changes. Adds to the pass's counters.
KnownValues propagate(const ClosedProgram& closed, ValuesPass& pass);

}  // namespace dexmill::passes::values
