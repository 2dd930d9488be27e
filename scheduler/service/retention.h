// Removes what is too old, or too much.
#pragma once

#include <chrono>
#include <cstdint>
#include <optional>

#include "scheduler/service/job_service.h"
#include "storage/blob_store.h"
#include "storage/job_store.h"
#include "support/result.h"

namespace dexmill::scheduler {

struct RetentionPolicy {
  // For inputs and artifacts. Age counts from the last upload or use.
  std::chrono::milliseconds package_age = std::chrono::days(30);
  uint64_t package_bytes = uint64_t{50} << 30;
  // For jobs, their history, and their mappings and reports. Without it they stay for ever.
  std::optional<std::chrono::milliseconds> history_age;
};

struct Removed {
  size_t blobs = 0;
  uint64_t bytes = 0;
  size_t jobs = 0;
};

// Applies the policy as of `time`. It spares the files of unfinished jobs, and those used in the
// last minutes, which a client may be about to name or fetch. The files of each app's latest input
// never go by age, and go last by size.
Result<Removed> apply_retention(const RetentionPolicy& policy, uint64_t time, JobService& service,
                                const storage::JobStore& journal, storage::BlobStore& blobs,
                                const std::stop_token& stop = {});

}  // namespace dexmill::scheduler
