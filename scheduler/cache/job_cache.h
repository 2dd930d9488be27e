// One job's view of the cache: the keys of its groups and methods.
#pragma once

#include <memory>
#include <vector>

#include "passes/method_optimizer.h"
#include "scheduler/cache/method_key.h"
#include "scheduler/dispatcher.h"
#include "scheduler/work_list.h"
#include "storage/cache.h"

namespace dexmill::scheduler {

// What the keys of all a job's rounds are made from.
struct KeyParts {
  explicit KeyParts(BaseLines lines) : base_lines(std::move(lines)) {}

  NameDigests names;
  BaseLines base_lines;
};

// Immutable, so any number of threads may use it.
class JobCache {
 public:
  // What every key covers.
  struct Setting {
    std::string_view scope;
    uint32_t round;
    const passes::Pipeline& pipeline;
    const passes::Target& target;
  };

  // For one round. No name may be interned after this, and no method has new code yet.
  JobCache(storage::Cache& store, const dex::Symbols& symbols, const KeyParts& parts,
           const WorkList& work, const Setting& setting, JobGraph& graph);

  storage::Cache& store() const { return store_; }
  const dex::Symbols& symbols() const { return symbols_; }
  const WorkList& work() const { return work_; }
  const NameDigests& names() const { return parts_.names; }
  const BaseLines& base_lines() const { return parts_.base_lines; }
  // Summaries need the keys of all methods. They are made at once in the first round. A later round
  // skips most methods, and costs less with new summaries and a key for each of the rest.
  bool has_all_keys() const { return !method_keys_.empty(); }
  const MethodKey& method_key(uint32_t number) const { return method_keys_[number]; }

  // Covers the program that runs the job, the scope, the round and, for code, the job's options.
  storage::CacheKey group_key(storage::CacheColumn column, const Group& group, uint32_t wave) const;

 private:
  storage::Cache& store_;
  const dex::Symbols& symbols_;
  const WorkList& work_;
  const KeyParts& parts_;
  Digest program_{};
  Digest program_and_options_{};
  std::vector<std::unique_ptr<MethodKeyMaker>> key_makers_;
  std::vector<MethodKey> method_keys_;
};

}  // namespace dexmill::scheduler
