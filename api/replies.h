// The JSON that the server replies with, and what a client reads of it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/job_status.h"
#include "api/problem.h"
#include "storage/job_store.h"
#include "support/result.h"

namespace dexmill::api {

std::string problem_to_json(const Problem& problem);
// Any other body gives a problem that says so.
Problem problem_from_json(unsigned status, std::string_view text);

std::string job_to_json(const JobStatus& job);
// Fills in the id, state, progress, error and digests.
Result<JobStatus> job_from_json(std::string_view text);

struct BuildStatus {
  std::string app;
  storage::BuildRecord record;
  storage::JobRecord latest_job;
  std::optional<storage::JobRecord> latest_success;
};

std::string apps_to_json(const storage::Page<storage::AppRecord>& apps);
std::string builds_to_json(const storage::Page<BuildStatus>& builds);
std::string build_to_json(const BuildStatus& build, const storage::Page<JobStatus>& jobs);

std::string blob_to_json(const std::string& digest, uint64_t bytes);

}  // namespace dexmill::api
