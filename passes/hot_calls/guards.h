// Which test of its receiver proves that a virtual call reaches one method.
#pragma once

#include <boost/unordered/unordered_flat_set.hpp>

#include "passes/inlining/call_graph.h"

namespace dexmill::passes {

enum class Guard : uint8_t { kImpossible, kInstanceOf, kExactClass };

class Guards {
 public:
  // It answers only for calls with these selectors.
  Guards(const dex::Program& program, const CallGraph& graph, const World& world,
         const boost::unordered_flat_set<uint64_t>& selectors);

  Guard needed_for(const CallSite& site, uint32_t target) const;

 private:
  bool dispatches_to(const CallSite& site, const PlannedMethod& target) const;

  const CallGraph& graph_;
  const bool is_closed_;
  std::vector<bool> has_outside_subclass_;                               // By type.
  boost::unordered_flat_set<std::pair<uint32_t, uint64_t>> overridden_;  // (type, selector)
};

}  // namespace dexmill::passes
