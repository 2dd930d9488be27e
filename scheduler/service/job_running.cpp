// JobService's threads, which run jobs and enforce their deadlines.
#include "scheduler/service/child_process.h"
#include "scheduler/service/job_service.h"

namespace dexmill::scheduler {
namespace {

using storage::JobRecord;
using storage::JobState;

constexpr std::chrono::seconds kRetryPause(1);
constexpr std::chrono::milliseconds kDeadlineTick(100);

void set_queued(JobRecord& job) {
  job.state = JobState::kQueued;
  job.started_at = 0;
}

void set_failed(JobRecord& job, Error error) {
  job.state = JobState::kFailed;
  job.error = std::move(error);
}

std::optional<Error> lateness(const JobRecord& job, std::chrono::milliseconds run_time,
                              uint64_t time) {
  if (job.deadline_at != 0 && time >= job.deadline_at) {
    return Error::of(ErrorKind::kCancelled,
                     "the job was still {} at its deadline, after {:g} s. Give it a later one.",
                     api::name_of(job.state), double(job.deadline_at - job.created_at) / 1000);
  }
  if (job.state == JobState::kRunning && time >= job.started_at + run_time.count()) {
    return Error::of(ErrorKind::kCancelled,
                     "the job ran for over {:g} s. Raise the server's --job-timeout.",
                     double(run_time.count()) / 1000);
  }
  return std::nullopt;
}

}  // namespace

void JobService::warn(const std::string& text) const {
  if (parts_.on_warning) parts_.on_warning(text);
}

void JobService::run_jobs(const std::stop_token& stopping) {
  std::unique_lock lock(mutex_);
  std::optional<std::string> id;
  const auto admitted = [&] {
    return !draining_ && !stopping.stop_requested() && (id = admission_.start_next());
  };
  while (may_start_.wait(lock, stopping, admitted)) {
    may_start_.notify_one();  // There may be room for another.
    const Job job = active_.at(*id);
    lock.unlock();
    {
      const std::stop_callback interrupt(stopping, [&job] { job->stop.request_stop(); });
      run(job);
    }
    lock.lock();
    admission_.release(*id);
    load_changed_.notify_all();
  }
}

// What is not the job's fault, such as a full disk, delays it but does not fail it.
void JobService::run(const Job& job) {
  const std::stop_token stop = job->stop.get_token();
  for (bool warned = false; !stop.stop_requested() && !draining();) {
    const Status attempted = catching_exceptions([&] { return attempt(job); });
    if (attempted) continue;
    if (!std::exchange(warned, true)) {
      warn(fmt::format("job {} waits: {}", record_of(job).id, attempted.error().message));
    }
    std::unique_lock lock(mutex_);
    load_changed_.wait_for(lock, stop, kRetryPause, [this] { return draining_; });
  }
  // Should this fail, the job still runs again, though isolated.
  if (record_of(job).state == JobState::kRunning) static_cast<void>(change(job, set_queued));
}

Status JobService::attempt(const Job& job) {
  TRY(parts_.blobs.check_room());
  TemporaryFile artifact = TRY(parts_.blobs.create());
  TRY(change(job, [](JobRecord& record) {
    record.state = JobState::kRunning;
    record.started_at = storage::now();
  }));
  JobRecord record = record_of(job);
  if (is_finished(record.state)) return {};

  JobOutcome outcome = TRY(execute(job, record, artifact));
  if (outcome.end == JobOutcome::End::kSucceeded && !is_finished(record_of(job).state)) {
    const Status stored = store_results(outcome, std::move(artifact), parts_.blobs, record);
    record.state = JobState::kSucceeded;
    if (stored) return change(job, [&](JobRecord& current) { current = record; });
    outcome = JobOutcome::failure(stored.error());
  }
  if (job->stop.stop_requested()) return {};
  if (outcome.end == JobOutcome::End::kCrashed) {
    warn(fmt::format("job {}: {}", record.id, outcome.error.message));
  }
  return change(job, [&](JobRecord& current) {
    if (outcome.end == JobOutcome::End::kCrashed && ++current.crashes < kMaxCrashes) return;
    set_failed(current, outcome.error);
  });
}

Result<JobOutcome> JobService::execute(const Job& job, const JobRecord& record,
                                       const TemporaryFile& artifact) {
  Result<JobTask> task = task_of(record, parts_.blobs);
  if (!task) return JobOutcome::failure(task.error());
  task->artifact = artifact.path();
  if (!limits_.teams_share_cache) task->cache_scope = record.team;
  const auto on_progress = [&](const Progress& progress) {
    {
      const std::lock_guard lock(mutex_);
      job->status.progress = {std::string(progress.phase), progress.fraction};
    }
    tell_watchers(job);
  };
  const TaskControl control{on_progress, job->stop.get_token()};
  if (record.isolated) return run_in_child(parts_.child_command, limits_.memory, *task, control);
  return run_task(*task, control, parts_.run);
}

void JobService::enforce_deadlines(const std::stop_token& stopping) {
  std::unique_lock lock(mutex_);
  while (load_changed_.wait(lock, stopping, [this] { return !active_.empty(); }) &&
         !stopping.stop_requested()) {
    std::vector<std::pair<Job, Error>> late;
    const uint64_t time = storage::now();
    for (const auto& [id, job] : active_) {
      if (auto error = lateness(job->status.record, limits_.run_time, time)) {
        late.emplace_back(job, *std::move(error));
      }
    }
    lock.unlock();
    bool journaled = true;  // If not, a later round tries again.
    for (const std::pair<Job, Error>& each : late) {
      journaled = change(each.first, [&](JobRecord& job) { set_failed(job, each.second); }).ok();
      if (!journaled) break;
    }
    lock.lock();
    load_changed_.wait_for(lock, stopping, journaled ? kDeadlineTick : kRetryPause,
                           [] { return false; });
  }
}

}  // namespace dexmill::scheduler
