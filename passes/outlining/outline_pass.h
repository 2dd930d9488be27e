// The options and metrics of `outline`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct OutlinePass final : Pass {
  static constexpr std::string_view kName = "outline";
  static constexpr std::string_view kHelp =
      "Moves repeated sequences of instructions into shared methods.";
};

}  // namespace dexmill::passes
