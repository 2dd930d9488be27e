#include "passes/hot_calls/hot_calls_pass.h"

#include "passes/hot_calls/features.h"

namespace dexmill::passes {

Status HotCallsPass::prepare() {
  forest = TRY(config::Forest::parse(*forest_text, kPairFeatures));
  const std::string& mode = *decision_mode;
  const bool has_forest = forest.tree_count() > 0;
  if (mode == "budget") {
    policy = Policy::kBudget;
  } else if (mode == "forest" || (mode.empty() && has_forest)) {
    policy = Policy::kForest;
    if (!has_forest)
      return Error::bad_input("the mode \"forest\" needs a random_forest_file with trees");
  } else if (mode == "caller-list" || (mode.empty() && !(*caller_list).empty())) {
    policy = Policy::kCallerList;
    if ((*caller_list).empty())
      return Error::bad_input("the mode \"caller-list\" needs a caller_list_file with callers");
  } else if (mode == "method-profiles" || mode.empty()) {
    policy = Policy::kMethodProfiles;
  } else {
    return Error::bad_input(
        "`decision_mode` is \"{}\"; use budget, forest, caller-list or method-profiles", mode);
  }
  return {};
}

}  // namespace dexmill::passes
