// The options and metrics of `change-signatures`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct SignaturesPass final : Pass {
  static constexpr std::string_view kName = "change-signatures";
  static constexpr std::string_view kHelp =
      "In a closed world, removes constant and unused parameters.";
};

}  // namespace dexmill::passes
