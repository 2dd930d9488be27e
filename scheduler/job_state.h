// All that one job's stages work on. Each stage takes the program to a smaller one that is complete
// and correct by itself.
#pragma once

#include "formats/package/package.h"
#include "formats/profile/baseline_profile.h"
#include "passes/facts/program_facts.h"
#include "passes/world/world.h"
#include "scheduler/dispatcher.h"
#include "scheduler/engine.h"
#include "scheduler/job_setup.h"
#include "scheduler/phases.h"
#include "scheduler/work_list.h"

namespace dexmill::scheduler {

struct JobState {
  const JobSpec& spec;
  const JobSetup& setup;
  storage::Cache* cache;  // May be null.
  JobGraph& graph;

  const ParallelFor parallel_for = graph.parallel_for();
  JobResult result;
  api::Report& report = result.report;
  Phases phases{spec, report};

  // Each of these points into those before it.
  MappedFile file;
  package::Package package;
  dex::Program program;
  profile::BaselineProfile profile;
  passes::World world;
  WorkList work;  // A stage that adds, removes or moves classes or members makes it again.
};

}  // namespace dexmill::scheduler
