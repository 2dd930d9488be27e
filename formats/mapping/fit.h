// Whether a program needs a mapping, and whether a mapping is that program's.
#pragma once

#include "formats/dex/program.h"
#include "formats/mapping/mapping.h"

namespace dexmill::mapping {

bool is_minified(const dex::Program& program);

// Refuses the mapping of another build.
Status check_fit(const Mapping& mapping, const dex::Program& program);

}  // namespace dexmill::mapping
