#pragma once

#include <array>
#include <string>
#include <string_view>

#include "storage/job_record.h"

namespace dexmill::api {

struct JobProgress {
  std::string phase;
  double fraction = 0;
};

struct JobStatus {
  storage::JobRecord record;
  JobProgress progress;  // While it runs.
};

// In JobState's order.
inline constexpr std::array<std::string_view, 5> kJobStateNames = {"queued", "running", "succeeded",
                                                                   "failed", "cancelled"};

constexpr std::string_view name_of(storage::JobState state) {
  return kJobStateNames.at(static_cast<size_t>(state));
}

// In Priority's order.
inline constexpr std::array<std::string_view, 2> kPriorityNames = {"interactive", "batch"};

constexpr std::string_view name_of(storage::Priority priority) {
  return kPriorityNames.at(static_cast<size_t>(priority));
}

// One of the files that a job leaves.
struct JobResultKind {
  std::string_view name;
  std::string_view content_type;
  std::string storage::JobRecord::*digest;
};

inline constexpr JobResultKind kArtifact{"artifact", "application/octet-stream",
                                         &storage::JobRecord::artifact};
inline constexpr JobResultKind kMapping{"mapping", "text/plain; charset=utf-8",
                                        &storage::JobRecord::mapping};
inline constexpr JobResultKind kReport{"report", "application/json", &storage::JobRecord::report};
// A job that has no baseline profile has no digest for it.
inline constexpr JobResultKind kProfile{"profile", "text/plain; charset=utf-8",
                                        &storage::JobRecord::profile};
inline constexpr std::array kJobResults = {kArtifact, kMapping, kReport, kProfile};

inline std::string job_path(const std::string& id) { return "/v1/jobs/" + id; }

inline std::string result_path(const std::string& id, const JobResultKind& kind) {
  return fmt::format("{}/{}", job_path(id), kind.name);
}

// Checks a name that a user gives to an app or a build, or an idempotency key.
Status check_name(std::string_view what, std::string_view name);

}  // namespace dexmill::api
