// Taking jobs, and telling of them. Running them is in job_running.cpp.
#include "scheduler/service/job_service.h"

#include <algorithm>

#include "api/request_json.h"
#include "scheduler/service/footprint.h"

namespace dexmill::scheduler {
namespace {

using storage::JobRecord;
using storage::JobState;
using storage::Priority;

constexpr std::chrono::seconds kShortestRetry(5);

// The job that an earlier request with the same key made, or a conflict if that asked otherwise.
template <class Record>
Result<std::string> repeat_of(const Record& earlier, const std::string& fingerprint) {
  if (earlier.fingerprint == fingerprint) return earlier.id;
  return Error::of(ErrorKind::kConflict,
                   "{} has this Idempotency-Key, but another input, name or option. Use a new key "
                   "for a new request.",
                   earlier.id);
}

}  // namespace

JobService::JobService(Parts parts, QueueLimits limits)
    : parts_(std::move(parts)),
      limits_(limits),
      quota_(parts_.jobs, limits.hourly_per_team),
      admission_(limits.running, limits.memory) {}

Result<std::unique_ptr<JobService>> JobService::start(Parts parts, QueueLimits limits) {
  std::unique_ptr<JobService> service(new JobService(std::move(parts), limits));
  TRY(service->recover());
  std::vector<std::jthread>& threads = service->threads_;
  threads.emplace_back(std::bind_front(&JobService::enforce_deadlines, service.get()));
  for (size_t runner = 0; runner < limits.running * Admission::kLanes; ++runner) {
    threads.emplace_back(std::bind_front(&JobService::run_jobs, service.get()));
  }
  return service;
}

JobService::~JobService() {
  for (std::jthread& thread : threads_) thread.request_stop();
}

Status JobService::recover() {
  const std::lock_guard transition(transitions_);
  for (JobRecord& record : TRY(parts_.jobs.unfinished_jobs())) {
    // Nothing is written, so this works on a full disk. The next start would find the same.
    if (record.state == JobState::kRunning) record.isolated = true;
    record.state = JobState::kQueued;
    record.started_at = 0;
    enqueue(std::move(record));
  }
  return {};
}

Status JobService::check_open() {
  if (!draining()) return parts_.blobs.check_room();
  return Error::of(ErrorKind::kUnavailable, "the server is stopping. Try again when it is back.");
}

Status JobService::check_limits(const std::string& team, Priority priority, size_t count) {
  for (const unsigned limit : {limits_.queued, limits_.queued_per_team, limits_.hourly_per_team}) {
    if (limit == 0 || count <= limit) continue;
    return Error::of(ErrorKind::kTooLarge,
                     "the server takes at most {} jobs at once, not {}. Send smaller batches.",
                     limit, count);
  }
  if (const auto wait = TRY(quota_.wait_for(team, count, storage::now())); wait.count() > 0) {
    return Error::of(ErrorKind::kBusy,
                     "team {} has spent its quota of {} jobs an hour. Try again in {} s.", team,
                     limits_.hourly_per_team, wait.count());
  }
  const std::lock_guard lock(mutex_);
  if (const size_t all = admission_.waiting(priority, ""); all + count > limits_.queued) {
    return Error::of(ErrorKind::kBusy, "the queue is full, with {} jobs. Try again later.", all);
  }
  if (const size_t own = admission_.waiting(priority, team);
      limits_.queued_per_team != 0 && own + count > limits_.queued_per_team) {
    return Error::of(ErrorKind::kBusy, "team {}'s queue is full, with {} jobs. Try again later.",
                     team, own);
  }
  return {};
}

Status JobService::check_room(const Origin& origin, Priority priority) {
  const std::lock_guard transition(transitions_);
  if (!origin.key.empty() && TRY(parts_.jobs.job_with_key(origin.team, origin.key))) return {};
  TRY(check_open());
  return check_limits(origin.team, priority, 1);
}

std::chrono::seconds JobService::retry_after(const std::string& team, size_t count) {
  const std::lock_guard transition(transitions_);
  const auto wait = quota_.wait_for(
      team, std::clamp<size_t>(count, 1, std::max(limits_.hourly_per_team, 1U)), storage::now());
  return wait && wait->count() > 0 ? *wait : kShortestRetry;
}

Result<JobRecord> JobService::prepare(const std::string& team,
                                      const api::Submission& submission) const {
  const api::ResolvedJob resolved = TRY(api::resolve(
      submission.request, [&](const api::FileRef& file) -> Result<std::filesystem::path> {
        Result<std::filesystem::path> path = parts_.blobs.renew(team, file.sha256);
        if (path || path.error().kind != ErrorKind::kNotFound) return path;
        return Error::bad_input("{}: {}", file.name, path.error().message);
      }));
  JobRecord job{.id = random_name(),
                .team = team,
                .app = submission.app,
                .build = submission.build,
                .labels = submission.labels,
                .priority = submission.priority,
                .request = api::request_to_json(submission.request),
                .dex_bytes = dex_bytes_in(resolved.input.path),
                .created_at = storage::now()};
  if (!job.app.empty() && job.build.empty()) job.build = job.id;
  if (submission.deadline_seconds > 0) {
    job.deadline_at = job.created_at + uint64_t(submission.deadline_seconds * 1000);
  }
  if (const uint64_t memory = estimated_memory(job.dex_bytes); memory > limits_.memory) {
    return Error::of(
        ErrorKind::kTooLarge,
        "{}: it needs about {} MiB of memory, and jobs have {} MiB. Raise the server's "
        "--memory.",
        resolved.input.name, memory >> 20, limits_.memory >> 20);
  }
  return job;
}

Result<api::JobStatus> JobService::submit(const Origin& origin, const api::Submission& submission) {
  const std::string fingerprint = api::fingerprint_of(submission);
  // A repeat is answered even if its files have gone since.
  Result<JobRecord> prepared = prepare(origin.team, submission);

  const std::lock_guard transition(transitions_);
  if (!origin.key.empty()) {
    if (const auto earlier = TRY(parts_.jobs.job_with_key(origin.team, origin.key))) {
      return status(origin.team, TRY(repeat_of(*earlier, fingerprint)));
    }
  }
  if (!prepared) return prepared.error();
  JobRecord& job = *prepared;
  job.idempotency_key = origin.key;
  job.fingerprint = fingerprint;
  TRY(check_open());
  TRY(check_limits(job.team, job.priority, 1));
  TRY(parts_.jobs.add(job));
  enqueue(job);
  return api::JobStatus{std::move(job)};
}

Result<std::string> JobService::submit(storage::BatchRecord batch, std::vector<JobRecord> jobs,
                                       Limits limits) {
  const std::lock_guard transition(transitions_);
  if (!batch.idempotency_key.empty()) {
    if (const auto earlier = TRY(parts_.jobs.batch_with_key(batch.team, batch.idempotency_key))) {
      return repeat_of(*earlier, batch.fingerprint);
    }
  }
  TRY(check_open());
  if (limits == Limits::kApply && !jobs.empty()) {
    TRY(check_limits(batch.team, Priority::kBatch, jobs.size()));
  }
  TRY(parts_.jobs.add(batch, jobs));
  for (JobRecord& job : jobs) enqueue(std::move(job));
  return batch.id;
}

void JobService::enqueue(JobRecord record) {
  quota_.spend(record);
  const std::lock_guard lock(mutex_);
  admission_.add(record);
  Job& job = active_[record.id];
  job = std::make_shared<ActiveJob>(ActiveJob{{std::move(record)}});
  may_start_.notify_one();
  load_changed_.notify_all();
}

JobService::Job JobService::find(const std::string& team, const std::string& id) const {
  const std::lock_guard lock(mutex_);
  const auto job = active_.find(id);
  return job != active_.end() && job->second->status.record.team == team ? job->second : nullptr;
}

JobRecord JobService::record_of(const Job& job) const {
  const std::lock_guard lock(mutex_);
  return job->status.record;
}

Result<api::JobStatus> JobService::status(const std::string& team, const std::string& id) const {
  if (const Job job = find(team, id)) {
    const std::lock_guard lock(mutex_);
    return job->status;
  }
  return api::JobStatus{TRY(parts_.jobs.job(team, id))};
}

api::JobStatus JobService::status_of(JobRecord record) const {
  const std::lock_guard lock(mutex_);
  const auto job = active_.find(record.id);
  return job != active_.end() ? job->second->status : api::JobStatus{std::move(record)};
}

storage::Page<api::JobStatus> JobService::live_jobs(const std::string& team,
                                                    const storage::PageRequest& page) const {
  std::map<std::string, const api::JobStatus*> by_cursor;
  const std::lock_guard lock(mutex_);
  for (const auto& [id, job] : active_) {
    const JobRecord& record = job->status.record;
    if (record.team == team) by_cursor[storage::sortable(~record.sequence)] = &job->status;
  }
  storage::Page<api::JobStatus> jobs;
  auto next = by_cursor.lower_bound(page.cursor);
  for (; next != by_cursor.end() && jobs.items.size() < page.limit; ++next) {
    jobs.items.push_back(*next->second);
  }
  if (next != by_cursor.end()) jobs.next_cursor = next->first;
  return jobs;
}

Result<api::JobStatus> JobService::cancel(const std::string& team, const std::string& id) {
  if (const Job job = find(team, id)) {
    TRY(change(job, [](JobRecord& record) { record.state = JobState::kCancelled; }));
  }
  api::JobStatus result = TRY(status(team, id));
  if (result.record.state == JobState::kCancelled) return result;
  return Error::of(ErrorKind::kConflict, "job {} has already {}, and a result never changes.", id,
                   api::name_of(result.record.state));
}

Result<size_t> JobService::forget_finished_before(uint64_t time, size_t limit) {
  const std::lock_guard transition(transitions_);
  return parts_.jobs.forget_finished_before(time, limit);
}

Status JobService::change(const Job& job, const Edit& edit) {
  const std::lock_guard transition(transitions_);
  JobRecord record = job->status.record;
  if (is_finished(record.state)) return {};
  edit(record);
  const bool finished = is_finished(record.state);
  if (finished) record.finished_at = storage::now();
  TRY(parts_.jobs.update(record));
  {
    const std::lock_guard lock(mutex_);
    job->status = {record};
    if (finished) {
      active_.erase(record.id);
      admission_.withdraw(record.id);
      may_start_.notify_one();  // Others may have waited behind it.
    }
  }
  if (finished) {
    job->stop.request_stop();
    if (parts_.on_finish) parts_.on_finish(record);
  }
  tell_watchers(job);
  return {};
}

JobService::Watch JobService::watch(const std::string& team, const std::string& id, Wake when,
                                    std::function<void()> wake) {
  Watch handle = std::make_shared<const Watcher>(Watcher{when, std::move(wake)});
  if (const Job job = find(team, id)) {
    const std::lock_guard lock(mutex_);
    if (!is_finished(job->status.record.state)) {
      std::erase_if(job->watchers, [](const auto& watcher) { return watcher.expired(); });
      job->watchers.push_back(handle);
      return handle;
    }
  }
  handle->wake();
  return handle;
}

void JobService::tell_watchers(const Job& job) {
  std::unique_lock lock(mutex_);
  const bool finished = is_finished(job->status.record.state);
  const auto watchers = finished ? std::exchange(job->watchers, {}) : job->watchers;
  lock.unlock();
  for (const Watch::weak_type& weak : watchers) {
    const Watch watcher = weak.lock();
    if (watcher && (finished || watcher->when == Wake::kEveryChange)) watcher->wake();
  }
}

void JobService::drain(std::chrono::milliseconds grace) {
  std::unique_lock lock(mutex_);
  draining_ = true;
  load_changed_.notify_all();
  load_changed_.wait_for(lock, grace, [this] { return admission_.load().running == 0; });
}

bool JobService::draining() const {
  const std::lock_guard lock(mutex_);
  return draining_;
}

Load JobService::load() const {
  const std::lock_guard lock(mutex_);
  return admission_.load();
}

}  // namespace dexmill::scheduler
