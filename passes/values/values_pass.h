// The options and metrics of `propagate-values`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct ValuesPass final : Pass {
  static constexpr std::string_view kName = "propagate-values";
  static constexpr std::string_view kHelp =
      "In a closed world, finds what arguments, results and fields always hold.";

  Option<int64_t> max_targets{this, "max_targets", 10,
                              "Assume nothing of the arguments of a method with more overrides."};
  Option<int64_t> max_steps{this, "max_steps", 64,
                            "The steps that following a method may take, for each code unit."};
  Counter parameters{this, "parameters_known", "Parameters found to be constant or not null."};
  Counter results{this, "results_known", "Methods whose result is constant or not null."};
  Counter fields{this, "fields_known", "Fields found to be constant or not null."};
  Counter abandoned{this, "methods_abandoned",
                    "Methods with unseen callers or too many overrides."};
  Counter not_followed{this, "methods_not_followed", "Methods too costly or invalid to follow."};
};

}  // namespace dexmill::passes
