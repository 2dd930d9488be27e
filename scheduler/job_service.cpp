#include "scheduler/job_service.h"

#include <chrono>

#include "api/report_json.h"
#include "api/request_json.h"

namespace dexmill::scheduler {
namespace {

using storage::JobRecord;
using storage::JobState;

uint64_t now() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_1970).count();
}

void set_finished(JobRecord& record, JobState state) {
  record.state = state;
  record.finished_at = now();
}

}  // namespace

JobService::JobService(Parts parts, QueueLimits limits)
    : parts_(std::move(parts)), limits_(limits) {}

Result<std::unique_ptr<JobService>> JobService::start(Parts parts, QueueLimits limits) {
  std::unique_ptr<JobService> service(new JobService(std::move(parts), limits));
  TRY(service->recover());
  for (unsigned runner = 0; runner < limits.running; ++runner) {
    service->runners_.emplace_back([self = service.get()](const std::stop_token& stopping) {
      while (const Job job = self->dequeue(stopping)) self->run(job, stopping);
    });
  }
  return service;
}

JobService::~JobService() {
  for (std::jthread& runner : runners_) runner.request_stop();
}

Status JobService::recover() {
  for (JobRecord& record : TRY(parts_.jobs.unfinished_jobs())) {
    if (record.state == JobState::kRunning) {
      record.state = JobState::kQueued;
      if (++record.crashes >= kMaxCrashes) {
        set_finished(record, JobState::kFailed);
        record.error = Error::of(ErrorKind::kInternal,
                                 "the server died {} times while this job ran. Check its memory, "
                                 "then submit the job again.",
                                 record.crashes);
      }
      TRY(parts_.jobs.update(record));
    }
    if (record.state == JobState::kQueued) enqueue(std::move(record));
  }
  return {};
}

Result<api::ResolvedJob> JobService::resolve(const api::JobRequest& request) const {
  return api::resolve(request, [this](const api::FileRef& file) -> Result<std::filesystem::path> {
    Result<std::filesystem::path> path = parts_.blobs.fetch(file.sha256);
    if (path || path.error().kind != ErrorKind::kNotFound) return path;
    return Error::bad_input("{}: {}", file.name, path.error().message);
  });
}

Status JobService::check_room(const std::string& idempotency_key) const {
  if (const std::lock_guard lock(mutex_); queue_.size() < limits_.queued) return {};
  if (!idempotency_key.empty() && TRY(parts_.jobs.job_with_key(idempotency_key))) return {};
  return Error::of(ErrorKind::kBusy, "the queue is full, with {} jobs. Try again later.",
                   limits_.queued);
}

Result<api::JobStatus> JobService::submit(const Submission& submission) {
  TRY(resolve(submission.request));
  JobRecord record{.id = random_name(),
                   .app = submission.app,
                   .build = submission.build,
                   .idempotency_key = submission.idempotency_key,
                   .request = api::request_to_json(submission.request),
                   .created_at = now()};

  const std::lock_guard transition(transitions_);
  if (!record.idempotency_key.empty()) {
    if (const std::optional<JobRecord> earlier =
            TRY(parts_.jobs.job_with_key(record.idempotency_key))) {
      const std::string build = earlier->build == earlier->id ? "" : earlier->build;
      if (earlier->request == record.request && earlier->app == record.app &&
          build == record.build) {
        return status(earlier->id);
      }
      return Error::of(ErrorKind::kConflict,
                       "job {} has this Idempotency-Key, but another input, app, build or option. "
                       "Use a new key for a new request.",
                       earlier->id);
    }
  }
  TRY(check_room(""));
  if (!record.app.empty() && record.build.empty()) record.build = record.id;
  TRY(parts_.jobs.add(record));
  enqueue(record);
  return api::JobStatus{std::move(record)};
}

Result<api::JobStatus> JobService::status(const std::string& id) const {
  return status_of(TRY(parts_.jobs.job(id)));
}

api::JobStatus JobService::status_of(JobRecord record) const {
  const std::string id = record.id;
  api::JobStatus status{std::move(record)};
  const std::lock_guard lock(mutex_);
  if (const auto job = active_.find(id); job != active_.end()) {
    status.progress = job->second->progress;
  } else if (const auto failure = unjournaled_.find(id); failure != unjournaled_.end()) {
    status.record = failure->second;
  }
  return status;
}

Result<api::JobStatus> JobService::cancel(const std::string& id) {
  const std::lock_guard transition(transitions_);
  if (const Job job = find(id)) {
    TRY(finish(job, job->record, JobState::kCancelled));
    job->stop.request_stop();
  }
  api::JobStatus result = TRY(status(id));
  if (result.record.state == JobState::kCancelled) return result;
  return Error::of(ErrorKind::kConflict, "job {} has already {}, and a result never changes.", id,
                   api::name_of(result.record.state));
}

JobService::Watch JobService::watch(const std::string& id, std::function<void()> wake) {
  Watch handle = std::make_shared<const std::function<void()>>(std::move(wake));
  {
    const std::lock_guard lock(mutex_);
    if (const auto job = active_.find(id); job != active_.end()) {
      std::erase_if(job->second->watchers, [](const auto& watcher) { return watcher.expired(); });
      job->second->watchers.push_back(handle);
      return handle;
    }
  }
  (*handle)();
  return handle;
}

JobService::Job JobService::find(const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto job = active_.find(id);
  return job == active_.end() ? nullptr : job->second;
}

void JobService::enqueue(JobRecord record) {
  const Job job = std::make_shared<ActiveJob>();
  job->record = std::move(record);
  const std::lock_guard lock(mutex_);
  active_[job->record.id] = job;
  queue_.push_back(job);
  queue_changed_.notify_one();
}

JobService::Job JobService::dequeue(const std::stop_token& stopping) {
  std::unique_lock lock(mutex_);
  queue_changed_.wait(lock, stopping, [this] { return !queue_.empty(); });
  if (stopping.stop_requested()) return nullptr;
  Job job = std::move(queue_.front());
  queue_.pop_front();
  return job;
}

void JobService::run(const Job& job, const std::stop_token& stopping) {
  std::unique_lock transition(transitions_);
  if (is_finished(job->record.state)) return;  // Cancelled since it left the queue.
  const JobRecord queued = job->record;
  job->record.state = JobState::kRunning;
  job->record.started_at = now();
  JobRecord record = job->record;
  Status outcome = parts_.jobs.update(record);

  if (outcome) {
    transition.unlock();
    const std::stop_callback interrupt(stopping, [&job] { job->stop.request_stop(); });
    outcome = catching_exceptions([&] { return produce_results(*job, record); });
    transition.lock();
  }

  if (is_finished(job->record.state)) return;  // Cancelled while it ran.
  if (outcome) {
    outcome = finish(job, std::move(record), JobState::kSucceeded);
  } else if (stopping.stop_requested()) {
    // Should this fail, the job counts one crash, and still runs again.
    static_cast<void>(parts_.jobs.update(queued));
    return;
  }
  if (!outcome) fail(job, std::move(outcome).error());
}

Status JobService::produce_results(ActiveJob& job, JobRecord& record) {
  api::JobRequest request;
  TRY(api::add_from_json(request, record.request));
  api::ResolvedJob resolved = TRY(resolve(request));
  TemporaryFile artifact = TRY(parts_.blobs.create());
  const JobSpec spec{.input = std::move(resolved.input),
                     .options = std::move(resolved.options),
                     .artifact = artifact.path(),
                     .on_progress =
                         [&](const Progress& progress) {
                           const std::lock_guard lock(mutex_);
                           job.progress = {std::string(progress.phase), progress.fraction};
                         },
                     .cancel = job.stop.get_token()};
  const JobResult result = TRY(parts_.run(spec));
  record.artifact = TRY(parts_.blobs.add_file(std::move(artifact)));
  record.mapping = TRY(parts_.blobs.add_bytes(as_bytes(result.mapping)));
  if (!result.profile.empty()) {
    record.profile = TRY(parts_.blobs.add_bytes(as_bytes(result.profile)));
  }
  record.report = TRY(parts_.blobs.add_bytes(as_bytes(api::report_to_json(result.report))));
  record.metrics = api::metrics_to_json(result.report);
  return {};
}

Status JobService::finish(const Job& job, JobRecord record, JobState state) {
  set_finished(record, state);
  Status journaled = parts_.jobs.update(record);
  if (!journaled && state != JobState::kFailed) return journaled;

  job->record = std::move(record);
  std::vector<Watch::weak_type> watchers;
  {
    const std::lock_guard lock(mutex_);
    if (!journaled) unjournaled_[job->record.id] = job->record;
    active_.erase(job->record.id);
    std::erase(queue_, job);
    watchers.swap(job->watchers);
  }
  for (const Watch::weak_type& watcher : watchers) {
    if (const Watch wake = watcher.lock()) (*wake)();
  }
  if (parts_.on_finish) parts_.on_finish(job->record);
  return {};
}

void JobService::fail(const Job& job, Error error) {
  JobRecord record = job->record;
  record.error = std::move(error);
  static_cast<void>(finish(job, std::move(record), JobState::kFailed));  // Failing cannot fail.
}

}  // namespace dexmill::scheduler
