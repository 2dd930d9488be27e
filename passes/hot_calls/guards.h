// When `receiver instanceof T` proves that a virtual call reaches T's own method.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "passes/inlining/call_graph.h"

namespace dexmill::passes {

class Guards {
 public:
  // It answers only for calls with these selectors.
  Guards(const dex::Program& program, const CallGraph& graph, const World& world,
         const boost::unordered_flat_set<uint64_t>& selectors);

  bool can_single_out(const CallSite& site, uint32_t target) const;

 private:
  bool dispatches_to(const CallSite& site, const PlannedMethod& target) const;

  const CallGraph& graph_;
  const bool is_closed_;
  std::vector<bool> has_outside_subclass_;                               // By type.
  boost::unordered_flat_set<std::pair<uint32_t, uint64_t>> overridden_;  // (type, selector)
};

}  // namespace dexmill::passes
