// Profile-guided inlining: which call sites are worth code. The inliner decides what is legal.
#pragma once

#include <string>
#include <vector>

#include "passes/hot_calls/hot_calls_pass.h"
#include "passes/inlining/callee_check.h"
#include "passes/profiles/profiles.h"

namespace dexmill::passes {

struct HotCallsInput {
  const dex::Program& program;
  const CallGraph& graph;
  const World& world;
  const Profiles& profiles;
  CalleeCheck& check;
  uint64_t budget_bytes = 0;
};

struct HotCalls {
  std::vector<HotSite> sites;
  std::vector<std::string> decisions;  // Lines of CSV, if they were asked for.
  std::vector<std::string> warnings;
};

// dexmill's own policy, for code that may have been optimized already.
HotCalls choose_by_budget(const HotCallsInput& input, HotCallsPass& pass);
// Redex's three, for the input's code.
Result<HotCalls> choose_as_redex(const HotCallsInput& input, HotCallsPass& pass);

}  // namespace dexmill::passes
