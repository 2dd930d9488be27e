// The last resort for a DEX file that passes have taken over a reference limit, where no class may
// move to another file: the job runs again with fewer passes.
#pragma once

#include <functional>
#include <string>

#include "scheduler/engine.h"

namespace dexmill::scheduler {

// Thrown by `pack`. Like a cancellation, it ends the run.
struct NoRoom {
  std::string file;
};

using RunJob = std::function<Result<JobResult>(const JobSpec&)>;

Result<JobResult> run_within_limits(const JobSpec& spec, const RunJob& run);

}  // namespace dexmill::scheduler
