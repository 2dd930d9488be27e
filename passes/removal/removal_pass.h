// The options and metrics of `remove-unreachable`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct RemovalPass final : Pass {
  static constexpr std::string_view kName = "remove-unreachable";
  static constexpr std::string_view kHelp =
      "In a closed world, removes the classes and members that nothing can use.";

  Counter classes{this, "classes", "Classes removed."};
  Counter methods{this, "methods", "Methods removed, with those of removed classes."};
  Counter fields{this, "fields", "Fields removed, with those of removed classes."};
  Counter bodies{this, "bodies", "Methods that must exist but cannot run, and lost their code."};
  Counter interfaces{this, "interfaces", "Entries removed from lists of implemented interfaces."};
  Counter annotations{this, "annotations", "Annotations removed from what stays."};
  Counter bytes_saved{this, "bytes_saved", "An estimate of their size, without their strings."};
};

}  // namespace dexmill::passes
