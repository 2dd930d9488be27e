// The part of a round's linking that decides what may be inlined where.
#pragma once

#include "passes/inlining/inline_plan.h"
#include "scheduler/job_state.h"

namespace dexmill::scheduler {

struct Round {
  uint32_t number = 0;
  bool is_last = true;
};

struct InliningSetup {
  InliningSetup(const JobState& job, const passes::ProgramFacts& facts);

  passes::CallGraph graph;
  passes::InlineLimits limits;
  passes::InliningRules rules;
  std::optional<passes::InlinePlan> plan;
};

// Null if the job inlines nothing.
Result<std::unique_ptr<InliningSetup>> plan_inlining(JobState& job,
                                                     const passes::ProgramFacts& facts,
                                                     Round round);

}  // namespace dexmill::scheduler
