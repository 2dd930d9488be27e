// The queue of jobs: takes them, journals them, runs several at once, and stores their results.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "api/job_request.h"
#include "api/job_status.h"
#include "scheduler/engine.h"
#include "storage/blob_store.h"
#include "storage/job_store.h"
#include "support/result.h"

namespace dexmill::scheduler {

struct QueueLimits {
  unsigned running = 4;
  unsigned queued = 1000;
};

struct Submission {
  std::string app;  // May be empty. So may `build`, which is then the job's id.
  std::string build;
  std::string idempotency_key;
  api::JobRequest request;
};

// Safe on any thread. Every call but `watch` may wait for the disk.
class JobService {
 public:
  // A job during which the server has died this often is failed rather than tried again.
  static constexpr uint32_t kMaxCrashes = 5;

  struct Parts {
    storage::JobStore& jobs;
    storage::BlobStore& blobs;
    std::function<Result<JobResult>(const JobSpec&)> run;      // Engine::run.
    std::function<void(const storage::JobRecord&)> on_finish;  // For the log. May be empty.
  };

  // Queues again whatever the journal has as unfinished.
  static Result<std::unique_ptr<JobService>> start(Parts parts, QueueLimits limits);
  // Interrupts the running jobs, which the next start runs again.
  ~JobService();

  // Whether `submit` could take a job with this key now, to ask before a long upload. kBusy if not.
  Status check_room(const std::string& idempotency_key) const;
  // The job is on disk when this returns. A key that was used before gives that job.
  Result<api::JobStatus> submit(const Submission& submission);
  Result<api::JobStatus> status(const std::string& id) const;
  api::JobStatus status_of(storage::JobRecord record) const;
  // kConflict if the job has succeeded or failed.
  Result<api::JobStatus> cancel(const std::string& id);

  // Calls `wake` once, on any thread, when the job is finished: at once if it is, or is unknown.
  // Dropping the handle ends the watch.
  using Watch = std::shared_ptr<const std::function<void()>>;
  [[nodiscard]] Watch watch(const std::string& id, std::function<void()> wake);

 private:
  struct ActiveJob {
    storage::JobRecord record;  // As last journaled. Guarded by `transitions_`.
    std::stop_source stop;
    api::JobProgress progress;               // Guarded by `mutex_`.
    std::vector<Watch::weak_type> watchers;  // Likewise.
  };
  using Job = std::shared_ptr<ActiveJob>;

  JobService(Parts parts, QueueLimits limits);
  Status recover();
  Result<api::ResolvedJob> resolve(const api::JobRequest& request) const;
  Job find(const std::string& id) const;
  void enqueue(storage::JobRecord record);
  Job dequeue(const std::stop_token& stopping);
  void run(const Job& job, const std::stop_token& stopping);
  Status produce_results(ActiveJob& job, storage::JobRecord& record);
  // These two need `transitions_`.
  Status finish(const Job& job, storage::JobRecord record, storage::JobState state);
  void fail(const Job& job, Error error);

  Parts parts_;
  QueueLimits limits_;

  // Held from deciding a change of state until it is on disk. Taken before `mutex_`, which is never
  // held over I/O.
  std::mutex transitions_;
  mutable std::mutex mutex_;
  std::condition_variable_any queue_changed_;
  std::map<std::string, Job> active_;
  std::deque<Job> queue_;
  // Failures that the journal refused, as on a full disk. Their jobs run again after a restart.
  std::map<std::string, storage::JobRecord> unjournaled_;

  std::vector<std::jthread> runners_;
};

}  // namespace dexmill::scheduler
