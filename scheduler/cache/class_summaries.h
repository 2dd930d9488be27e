// The Summarize phase.
#pragma once

#include <vector>

#include "passes/facts/summary.h"
#include "scheduler/cache/job_cache.h"

namespace dexmill::scheduler {

// One for each class, file by file. `cache` may be null.
std::vector<passes::ClassSummary> summarize_classes(const dex::Symbols& symbols,
                                                    const WorkList& work, const JobCache* cache,
                                                    JobGraph& graph);

}  // namespace dexmill::scheduler
