// Turns a Redex configuration into what a job runs.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <vector>

#include "passes/facts/fact_options.h"
#include "passes/inlining/inline_limits.h"
#include "passes/pipeline.h"
#include "support/result.h"

namespace dexmill::passes {

struct Plan {
  std::vector<PassRequest> passes;
  FactOptions facts;
  InlinerOptions inliner;
  std::vector<std::string> profile_files;  // As the configuration spells them.
  std::vector<std::string> warnings;
};

// Gives the text of one of the files that `config::files_named_by` lists.
using ReadNamedFile = std::function<Result<std::string>(const std::string& spelling)>;

// `own` is `describe_passes()` and `shrink` is `shrink_passes()`. A configuration without a pass
// list runs `preset`, or else `shrink`. Messages do not name the configuration's file.
Result<Plan> plan_from_config(std::string_view text, const ReadNamedFile& read_file,
                              const std::vector<PassInfo>& own,
                              const std::vector<PassRequest>& shrink,
                              const std::vector<PassRequest>& preset = {});

// The Redex passes that a configuration may name, with their options, for `dexmill passes`.
std::vector<PassInfo> describe_redex_passes();
// The keys at the top of a configuration that dexmill reads. A list's default is "[]".
std::vector<OptionInfo> describe_global_options();

}  // namespace dexmill::passes
