// How often each call site reaches each callee. A profile counts only whole methods, so their
// counts are dealt out among the sites that can reach them, by the shape of the callers.
#pragma once

#include <vector>

#include "passes/hot_calls/hot_calls.h"

namespace dexmill::passes {

struct SiteEstimate {
  HotSite site;
  double calls = 0;
  double share = 1;  // Of the site's calls.
  bool needs_guard = false;
};

// By caller. It leaves out the targets of a virtual call that no test of the receiver singles out.
std::vector<SiteEstimate> estimate_sites(const HotCallsInput& input);

}  // namespace dexmill::passes
