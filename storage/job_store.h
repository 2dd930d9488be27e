// The journal of jobs, and each app's history of builds.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "support/result.h"

namespace dexmill::storage {

// Stored by number, so new states go at the end.
enum class JobState : uint8_t { kQueued, kRunning, kSucceeded, kFailed, kCancelled };

constexpr bool is_finished(JobState state) { return state > JobState::kRunning; }

// Times are milliseconds since 1970, and zero for "not yet".
struct JobRecord {
  std::string id;
  uint64_t sequence = 0;  // The order of submission, from 1.
  std::string app;        // Empty for a job that is in no history. Neither name holds a NUL.
  std::string build;
  std::string idempotency_key;
  std::string request;  // JSON.

  JobState state = JobState::kQueued;
  uint32_t crashes = 0;  // How often the server died while this ran.
  uint64_t created_at = 0;
  uint64_t started_at = 0;
  uint64_t finished_at = 0;

  Error error;  // If it failed.
  // If it succeeded: three digests, and JSON.
  std::string artifact;
  std::string mapping;
  std::string report;
  std::string metrics;
  std::string profile;  // A digest too, if it has a baseline profile.
};

struct AppRecord {
  std::string name;
  uint64_t builds = 0;
  std::string latest_build;
};

struct BuildRecord {
  std::string name;
  uint64_t created_at = 0;
  uint64_t jobs = 0;
  std::string latest_job;
  std::string latest_success;  // The last submitted of its jobs that succeeded, if any.
};

struct PageRequest {
  std::string cursor;  // Empty for the first page.
  size_t limit = 100;
};

template <class Item>
struct Page {
  std::vector<Item> items;
  std::string next_cursor;  // Empty on the last page.
};

// Reads are safe on any thread; writes must not overlap. A write that succeeds survives a power
// cut, with its effects on the history. What is absent is kNotFound.
class JobStore {
 public:
  virtual ~JobStore() = default;

  // Gives the job its `sequence`.
  virtual Status add(JobRecord& job) = 0;
  virtual Status update(const JobRecord& job) = 0;

  virtual Result<JobRecord> job(const std::string& id) const = 0;
  virtual Result<std::optional<JobRecord>> job_with_key(const std::string& key) const = 0;
  virtual Result<std::vector<JobRecord>> unfinished_jobs() const = 0;  // Oldest first.

  virtual Result<Page<AppRecord>> apps(const PageRequest& page) const = 0;  // By name.
  virtual Result<BuildRecord> build(const std::string& app, const std::string& build) const = 0;
  // Both newest first.
  virtual Result<Page<BuildRecord>> builds(const std::string& app,
                                           const PageRequest& page) const = 0;
  virtual Result<Page<JobRecord>> jobs_of(const std::string& app, const std::string& build,
                                          const PageRequest& page) const = 0;
};

Result<std::unique_ptr<JobStore>> open_rocksdb_job_store(const std::filesystem::path& folder);

}  // namespace dexmill::storage
