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

// `is_first` before any method was optimized. In an open world it only pins what needs its frame.
void remove_unreachable(JobState& job, bool is_first);
// Summarizes, links and optimizes the program as it now is. Rounds count from 0.
void optimize_round(JobState& job, uint32_t round);
// Part of a round's linking.
void propagate_values(JobState& job, passes::ProgramFacts& facts);
void change_signatures(JobState& job);
void outline(JobState& job);

void rewrite_profiles(JobState& job);
Status number_lines(JobState& job);
Status pack(JobState& job);

}  // namespace dexmill::scheduler
