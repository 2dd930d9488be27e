// Runs a task in a process of its own, whose death harms nothing else. The child reads the task
// from its standard input, and writes its progress and outcome to its standard output.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "scheduler/service/job_task.h"
#include "support/result.h"

namespace dexmill::scheduler {

// `command` is a program that calls `serve_parent`. The child is killed if it holds more than
// `memory` bytes, or the task is cancelled. An error says nothing about the task: no child started.
Result<JobOutcome> run_in_child(const std::vector<std::string>& command, uint64_t memory,
                                const JobTask& task, const TaskControl& control);

// The child's side. It dies with its parent.
Status serve_parent(const RunEngine& run);

}  // namespace dexmill::scheduler
