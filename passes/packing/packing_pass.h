// The options and metrics of `pack`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct PackingPass final : Pass {
  static constexpr std::string_view kName = "pack";
  static constexpr std::string_view kHelp =
      "Merges DEX files that have emptied, and puts what startup needs first.";
};

}  // namespace dexmill::passes
