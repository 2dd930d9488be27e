// The oldest Android on which a package must keep working.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "formats/dex/program.h"
#include "formats/package/package.h"

namespace dexmill::package {

// The first of these that says: the manifests, `requested`, the compiler's markers, the DEX
// version. Where several modules or files differ, the lowest counts. A manifest that has no minimum
// lets the app install anywhere, so only `requested` raises that.
uint32_t choose_min_sdk(const Package& package, const dex::Program& program,
                        std::optional<uint32_t> requested, std::vector<std::string>& warnings);

}  // namespace dexmill::package
