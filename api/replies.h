// The JSON that the server replies with, and what a client reads of it.
#pragma once

#include <string>
#include <string_view>

#include "api/job_status.h"
#include "api/problem.h"
#include "storage/page.h"
#include "support/result.h"

namespace dexmill::api {

std::string problem_to_json(const Problem& problem);
// Any other body gives a problem that says so.
Problem problem_from_json(unsigned status, std::string_view text);

std::string job_to_json(const JobStatus& job);
std::string job_to_json_line(const JobStatus& job);  // With no line break, for an event.
// Fills in the id, names, labels, state, progress, error, digests and metrics.
Result<JobStatus> job_from_json(std::string_view text);
std::string jobs_to_json(const storage::Page<JobStatus>& jobs);

std::string blob_to_json(const std::string& digest, uint64_t bytes);

}  // namespace dexmill::api
