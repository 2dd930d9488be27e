// The options and metrics of `remove-unreachable`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct RemovalPass final : Pass {
  static constexpr std::string_view kName = "remove-unreachable";
  static constexpr std::string_view kHelp =
      "In a closed world, removes the classes and members that nothing can use.";
};

}  // namespace dexmill::passes
