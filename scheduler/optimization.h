// The Optimize phase: every selected method through the pipeline, or from the cache, callees first.
#pragma once

#include <array>
#include <map>
#include <set>
#include <string>

#include "passes/inlining/inline_plan.h"
#include "passes/method_optimizer.h"
#include "passes/news.h"
#include "scheduler/cache/job_cache.h"
#include "scheduler/job_state.h"

namespace dexmill::scheduler {

struct OptimizationInput {
  const passes::ProgramFacts& facts;
  passes::Target target;
  passes::InlinePlan* plan = nullptr;  // Null if nothing is inlined.
  const JobCache* cache = nullptr;
  passes::RoundMemory* memory = nullptr;  // Null in a job's only round.
};

// What a round did. Maps are by a method's number.
struct Tally {
  uint64_t count(passes::Outcome outcome) const { return outcomes[size_t(outcome)]; }
  void add(Tally&& other);

  std::array<uint64_t, size_t(passes::Outcome::kOurFault) + 1> outcomes{};
  uint64_t hits = 0;
  uint64_t misses = 0;
  uint64_t verified = 0;
  std::set<uint32_t> differing;  // Computing them again gave another result than the cache.
  std::vector<int64_t> counters;
  std::map<std::string, uint64_t> step_nanoseconds;
  std::map<uint32_t, api::PassedThrough> passed_through;
  std::map<uint32_t, std::string> explanations;
};

// Gives the methods of the work list their new code, which the program then owns.
Tally optimize_methods(const OptimizationInput& input, JobState& job);

}  // namespace dexmill::scheduler
