// The journal of jobs and batches.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "storage/database.h"
#include "storage/job_record.h"
#include "storage/page.h"
#include "support/result.h"

namespace dexmill::storage {

// Reads are safe on any thread; writes must not overlap. A write that succeeds survives a power
// cut. What is absent, or is another team's, is kNotFound.
class JobStore {
 public:
  virtual ~JobStore() = default;

  // These give each record its `sequence`. No two jobs of a batch have the same app.
  virtual Status add(JobRecord& job) = 0;
  virtual Status add(BatchRecord& batch, std::span<JobRecord> jobs) = 0;
  virtual Status update(const JobRecord& job) = 0;
  // Removes the batches made before `time` and, with their history, up to `limit` of the jobs that
  // finished before it. Gives how many jobs.
  virtual Result<size_t> forget_finished_before(uint64_t time, size_t limit) = 0;

  virtual Result<JobRecord> job(const std::string& team, const std::string& id) const = 0;
  virtual Result<BatchRecord> batch(const std::string& team, const std::string& id) const = 0;
  virtual Result<std::optional<JobRecord>> job_with_key(const std::string& team,
                                                        const std::string& key) const = 0;
  virtual Result<std::optional<BatchRecord>> batch_with_key(const std::string& team,
                                                            const std::string& key) const = 0;
  // Both newest first.
  virtual Result<Page<JobRecord>> jobs(const std::string& team, const PageRequest& page) const = 0;
  virtual Result<Page<BatchRecord>> batches(const std::string& team,
                                            const PageRequest& page) const = 0;

  // Of all teams, oldest first.
  virtual Result<std::vector<JobRecord>> unfinished_jobs() const = 0;
  // For each app of the team, by name: the job submitted last of those that brought an input and
  // succeeded. Once that is forgotten, a job that repeated it.
  virtual Result<std::vector<JobRecord>> latest_inputs(const std::string& team) const = 0;
  // Those that have such a job.
  virtual Result<std::vector<std::string>> teams() const = 0;
};

// Keeps rows that derive from jobs. What it adds to `writes` is committed with the job itself, so
// no crash parts the two; an error stops both. Calls do not overlap, and are only for jobs that
// have an app. One commit has at most one call for each app.
class JobFollower {
 public:
  virtual ~JobFollower() = default;

  virtual Status added(const JobRecord& job, Writes& writes) = 0;
  virtual Status finished(const JobRecord& job, Writes& writes) = 0;  // In any way, and once.
  virtual Status forgotten(const JobRecord& job, Writes& writes) = 0;
};

// Uses Column::kJobs. Both arguments outlive the store.
std::unique_ptr<JobStore> make_job_store(Database& database, JobFollower& follower);

}  // namespace dexmill::storage
