// What the cache remembers of a callee that was offered for inlining: its optimized body, so that a
// changed callee that came out the same does not invalidate its callers.
#pragma once

#include <vector>

#include "passes/inlining/inline_plan.h"
#include "scheduler/cache/job_cache.h"

namespace dexmill::scheduler {

// One for each thread. `bodies` is shared, and has an entry for each method id.
class OfferDigests {
 public:
  OfferDigests(const JobCache& cache, IdVector<dex::MethodId, uint64_t>& bodies)
      : cache_(cache), bodies_(bodies), keys_(cache.symbols(), cache.names(), cache.base_lines()) {}

  void add_body(const dex::Method& callee);
  uint64_t of(const passes::Offer& offer) const;
  uint64_t of(std::span<const passes::HotOffer> offers) const;

 private:
  const JobCache& cache_;
  IdVector<dex::MethodId, uint64_t>& bodies_;
  MethodKeyMaker keys_;
};

}  // namespace dexmill::scheduler
