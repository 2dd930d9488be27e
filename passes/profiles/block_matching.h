// Lays a row of a block profile over a method's code. The row holds no addresses, only the shape of
// the control flow graph that Redex builds, so this builds the same.
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "formats/profile/redex_profiles.h"
#include "passes/profiles/profiles.h"

namespace dexmill::passes {

// Nothing if the shape is not that of `code`, which is as the input has it.
std::optional<std::vector<BlockSpan>> match_blocks(const dex::Code& code,
                                                   std::span<const profile::BlockToken> shape,
                                                   const dex::Symbols& symbols, uint32_t min_sdk);

}  // namespace dexmill::passes
