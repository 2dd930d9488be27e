// The options and metrics of `propagate-values`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct ValuesPass final : Pass {
  static constexpr std::string_view kName = "propagate-values";
  static constexpr std::string_view kHelp =
      "In a closed world, finds what arguments, results and fields always hold.";
};

}  // namespace dexmill::passes
