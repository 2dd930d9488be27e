// Optimized methods, to and from the cache.
//
// An entry's payload is the questions that the optimizer asked, a hash of their answers, and then
// its result. It holds no id and no absolute line, so it fits any build in which the
// method has the same key and the questions have the same answers.
#pragma once

#include <optional>
#include <vector>

#include "passes/method_optimizer.h"
#include "scheduler/cache/group_store.h"

namespace dexmill::scheduler {

// One for each thread. Methods are given by number, and belong to the open group.
class MethodResults {
 public:
  explicit MethodResults(const JobCache& cache);

  GroupStore& groups() { return groups_; }

  // `facts` has begun this method. The result's code is in `arena`; its counts last until the next
  // call.
  std::optional<passes::MethodResult> find(uint32_t number, passes::FactReader& facts,
                                           Arena& arena);
  // For the method that `find` was last given. `facts` holds the reads that gave `result`.
  void add(uint32_t number, passes::FactReader& facts, const passes::MethodResult& result);
  // Compares what `find` just gave with a result that was computed, which replaces it if they
  // differ.
  bool confirm(uint32_t number, const passes::MethodResult& hit, passes::FactReader& facts,
               const passes::MethodResult& computed);

 private:
  class Encoder;
  class Decoder;

  const JobCache& cache_;
  GroupStore groups_;

  std::optional<MethodKeyMaker> key_maker_;
  MethodKey key_;  // Of the method that `find` was last given.

  // Scratch.
  NameList own_names_;
  std::vector<passes::Read> reads_;
  std::vector<passes::Count> counts_;
  std::vector<dex::RefKind> ref_kinds_;
  std::vector<dex::LineEntry> lines_;
  Buffer payload_;
  Buffer debug_;
};

}  // namespace dexmill::scheduler
