// Which methods the user wants optimized.
#pragma once

#include "scheduler/dispatcher.h"
#include "scheduler/engine.h"
#include "scheduler/work_list.h"

namespace dexmill::scheduler {

// Clears `selected` of the methods that the job excludes or that lie outside its probe. Reports how
// many were excluded, as `passes.exclude.methods`, and warns of a pattern that matches none. Fails
// if there is nothing to explain.
Status select_methods(const JobSpec& job, const dex::Symbols& symbols, JobGraph& graph,
                      WorkList& work, api::Report& report);

}  // namespace dexmill::scheduler
