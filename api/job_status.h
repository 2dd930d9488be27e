#pragma once

#include <array>
#include <string>
#include <string_view>

#include "storage/job_store.h"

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

}  // namespace dexmill::api
