// Whether one method's code may be copied into another, as far as that does not depend on the site.
// Every policy of inlining asks here. Each answer is the reason against, or null.
#pragma once

#include <vector>

#include "passes/inlining/call_graph.h"
#include "passes/inlining/inline_limits.h"
#include "passes/inlining/portability.h"

namespace dexmill::passes {

class Profiles;

struct InliningRules {
  const World& world;
  const InlineLimits& limits;
  const library::ApiLevels& api;
  uint32_t min_sdk = 1;
  const Profiles* profiles = nullptr;  // Null unless they count calls.
};

// One for each thread. It looks at the callee's code as that now is.
class CalleeCheck {
 public:
  CalleeCheck(const CallGraph& graph, const InliningRules& rules)
      : graph_(graph), rules_(rules), portability_(graph.facts(), rules.api, rules.min_sdk) {}

  const char* of_declaration(uint32_t callee) const;
  const char* of_code(uint32_t callee) const;
  // Quickest if the callers of one class are asked about in a row.
  const char* of_pair(uint32_t caller, uint32_t callee);

 private:
  const CallGraph& graph_;
  const InliningRules& rules_;
  Portability portability_;
  const dex::Class* host_ = nullptr;
  std::vector<const dex::Code*> host_code_;
};

}  // namespace dexmill::passes
