// The options and metrics of `change-signatures`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct SignaturesPass final : Pass {
  static constexpr std::string_view kName = "change-signatures";
  static constexpr std::string_view kHelp =
      "In a closed world, removes constant and unused parameters and unused results, and widens "
      "access if the rules allow it.";

  Option<int64_t> min_saving{this, "min_saving", 1,
                             "The bytes that a new signature must be estimated to save."};
  Option<bool> widen_access{this, "widen_access", true,
                            "Widen access under -allowaccessmodification, and for hot code."};
  Counter parameters{this, "parameters_removed", "Parameters that were constant or unused."};
  Counter results{this, "results_removed", "Results that no caller used."};
  Counter made_static{this, "methods_made_static", "Methods whose receiver was unused."};
  Counter renamed{this, "methods_renamed", "Methods whose new signature was taken."};
  Counter widened{this, "widened", "Classes and members whose access was widened."};
};

}  // namespace dexmill::passes
