// The queue of jobs: takes them, journals them, runs several at once, and stores their results.
#pragma once

#include <chrono>
#include <condition_variable>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "api/job_status.h"
#include "api/submission.h"
#include "scheduler/service/admission.h"
#include "scheduler/service/job_task.h"
#include "scheduler/service/quota.h"
#include "storage/blob_store.h"
#include "storage/job_store.h"
#include "support/result.h"

namespace dexmill::scheduler {

struct QueueLimits {
  unsigned running = 4;                 // In each lane.
  unsigned queued = 1000;               // Of each priority.
  unsigned queued_per_team = 0;         // Likewise. Zero is no limit.
  unsigned hourly_per_team = 0;         // Zero is no limit.
  uint64_t memory = uint64_t{8} << 30;  // For all running jobs together.
  std::chrono::milliseconds run_time = std::chrono::hours(1);
  bool teams_share_cache = false;
};

// Who asks, and under which idempotency key, if any.
struct Origin {
  std::string team;
  std::string key;
};

// Safe on any thread. Only the calls that change something wait for the disk to be written.
class JobService {
 public:
  // A job whose own process has died this often is failed. Once may be another's doing.
  static constexpr uint32_t kMaxCrashes = 2;

  struct Parts {
    storage::JobStore& jobs;
    storage::BlobStore& blobs;
    RunEngine run;
    std::function<void(const storage::JobRecord&)> on_finish;  // For the log. May be empty.
    std::function<void(const std::string&)> on_warning;        // Likewise.
    std::vector<std::string> child_command;                    // As `run_in_child` takes it.
  };

  // Queues again whatever the journal has as unfinished.
  static Result<std::unique_ptr<JobService>> start(Parts parts, QueueLimits limits);
  // Interrupts the running jobs, which the next start runs again.
  ~JobService();

  // Whether `submit` could take such a job now, to ask before a long upload.
  Status check_room(const Origin& origin, storage::Priority priority);
  // After kBusy: when the team might have room for `count` jobs.
  std::chrono::seconds retry_after(const std::string& team, size_t count);
  // The job is on disk when this returns. A key that was used before gives that job.
  Result<api::JobStatus> submit(const Origin& origin, const api::Submission& submission);

  // `submit` in two steps, for batches. The first checks a job and changes nothing. The second
  // takes all of the jobs or none, and gives the id of this batch or of an earlier one with its
  // key.
  Result<storage::JobRecord> prepare(const std::string& team,
                                     const api::Submission& submission) const;
  enum class Limits : uint8_t { kApply, kWaive };
  Result<std::string> submit(storage::BatchRecord batch, std::vector<storage::JobRecord> jobs,
                             Limits limits);

  Result<api::JobStatus> status(const std::string& team, const std::string& id) const;
  api::JobStatus status_of(storage::JobRecord record) const;
  // Those that are queued or running, newest first.
  storage::Page<api::JobStatus> live_jobs(const std::string& team,
                                          const storage::PageRequest& page) const;
  // kConflict if the job has succeeded or failed.
  Result<api::JobStatus> cancel(const std::string& team, const std::string& id);
  // As JobStore's, between other writes.
  Result<size_t> forget_finished_before(uint64_t time, size_t limit);

  // Calls `wake`, on any thread, when the job is finished: at once if it is, or is unknown. With
  // kEveryChange, also when it starts or advances. Dropping the handle ends the watch.
  enum class Wake : uint8_t { kAtEnd, kEveryChange };
  struct Watcher {
    Wake when;
    std::function<void()> wake;
  };
  using Watch = std::shared_ptr<const Watcher>;
  [[nodiscard]] Watch watch(const std::string& team, const std::string& id, Wake when,
                            std::function<void()> wake);

  // From now on takes and starts no job. Waits up to `grace` for those that run.
  void drain(std::chrono::milliseconds grace);
  bool draining() const;
  Load load() const;

 private:
  struct ActiveJob {
    api::JobStatus status;  // The record is as last journaled, and changes under both locks.
    std::stop_source stop;
    std::vector<Watch::weak_type> watchers;
  };
  using Job = std::shared_ptr<ActiveJob>;
  using Edit = std::function<void(storage::JobRecord&)>;

  JobService(Parts parts, QueueLimits limits);
  Status recover();
  // These three need `transitions_`.
  Status check_open();
  Status check_limits(const std::string& team, storage::Priority priority, size_t count);
  void enqueue(storage::JobRecord record);

  Job find(const std::string& team, const std::string& id) const;
  storage::JobRecord record_of(const Job& job) const;
  // Journals the edit, and tells the watchers. Does nothing to a finished job.
  Status change(const Job& job, const Edit& edit);
  void tell_watchers(const Job& job);
  void warn(const std::string& text) const;

  void run_jobs(const std::stop_token& stopping);
  void run(const Job& job);
  Status attempt(const Job& job);
  Result<JobOutcome> execute(const Job& job, const storage::JobRecord& record,
                             const TemporaryFile& artifact);
  void enforce_deadlines(const std::stop_token& stopping);

  const Parts parts_;
  const QueueLimits limits_;

  // Held from deciding a change of state until it is on disk. Taken before `mutex_`.
  std::mutex transitions_;
  HourlyQuota quota_;

  mutable std::mutex mutex_;  // Guards what follows, and each job. Never held over I/O.
  std::condition_variable_any may_start_;
  std::condition_variable_any load_changed_;
  std::map<std::string, Job> active_;
  Admission admission_;
  bool draining_ = false;

  std::vector<std::jthread> threads_;
};

}  // namespace dexmill::scheduler
