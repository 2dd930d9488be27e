// Pins what other files than the program's own code name, for which no rule is needed. Those files
// use the names that the input has, so no mapping applies.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/dex/program.h"
#include "formats/package/package.h"
#include "passes/world/pinner.h"

namespace dexmill::passes {

// The classes and methods in a package's manifest, resources and service files. `prefix` goes
// before the names of those files in reasons and warnings.
Status pin_named_by_resources(const package::Package& package, std::string_view prefix,
                              const dex::Program& program, const ParallelFor& parallel_for,
                              Pinner& pinner, std::vector<std::string>& warnings);

// All that the code of `user` refers to or overrides.
void pin_referenced_by(const dex::Program& user, const dex::Program& program, Pinner& pinner);

}  // namespace dexmill::passes
