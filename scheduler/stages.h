// Everything between reading a program and writing it.
#pragma once

#include "scheduler/job_state.h"

namespace dexmill::scheduler {

Status run_stages(JobState& job);

}  // namespace dexmill::scheduler
