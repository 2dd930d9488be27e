// What happens between reading a job's input and writing its output. Each stage is in a file of its
// name, and does nothing where the job's options do not call for it.
#pragma once

#include <span>

#include "scheduler/job_state.h"

namespace dexmill::scheduler {

// Runs those below, in order, some of them more than once.
Status run_stages(JobState& job);

Status read_mapping(JobState& job);
Status set_up_world(JobState& job);
Status read_profiles(JobState& job);

void remove_unreachable(JobState& job);
// In place of the stages that follow, if the probe asks.
Status say_why(JobState& job);
void widen_access(JobState& job);
// Summarizes, links and optimizes the program as it now is. Rounds count from 0.
Status optimize_round(JobState& job, uint32_t round, bool is_last);
// Part of a round's linking.
void propagate_values(JobState& job, passes::ProgramFacts& facts);
void change_signatures(JobState& job);
void outline(JobState& job);

void rewrite_profiles(JobState& job);
void number_lines(JobState& job);
Status pack(JobState& job);
void measure_classes(JobState& job);

// Follows the stages, unless the job only asks a question.
Status write_output(JobState& job);

}  // namespace dexmill::scheduler
