// The Optimize phase: every selected method through the pipeline, or from the cache.
#pragma once

#include <memory>
#include <string>

#include "api/report.h"
#include "passes/facts/program_facts.h"
#include "passes/method_optimizer.h"
#include "scheduler/cache/job_cache.h"
#include "scheduler/dispatcher.h"
#include "scheduler/phases.h"
#include "scheduler/work_list.h"

namespace dexmill::scheduler {

struct OptimizationInput {
  const passes::ProgramFacts& facts;
  const passes::Pipeline& pipeline;
  passes::Target target;
  const JobCache* cache = nullptr;
  std::string* explanation = nullptr;  // If set, what happens to each method is appended to it.
};

// Gives the methods their new code, which `program` then owns, and adds the outcomes to `report`.
void optimize_methods(const OptimizationInput& input, dex::Program& program, WorkList& work,
                      JobGraph& graph, Phases& phases, api::Report& report);

}  // namespace dexmill::scheduler
