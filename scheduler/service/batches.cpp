#include "scheduler/service/batches.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <atomic>

#include "api/request_json.h"
#include "storage/digest.h"

namespace dexmill::scheduler {
namespace {

using storage::JobRecord;

void default_to(std::string& text, const std::string& otherwise) {
  if (text.empty()) text = otherwise;
}

std::string fingerprint_of(api::BatchRequest request) {
  for (api::Submission& job : request.jobs) job.request.forget_names();
  return storage::digest_of(as_bytes(api::batch_request_to_json(request)));
}

Status repeat_latest_input(api::Submission& job, const std::vector<JobRecord>& latest_inputs) {
  const auto latest = std::ranges::lower_bound(latest_inputs, job.app, {}, &JobRecord::app);
  if (latest == latest_inputs.end() || latest->app != job.app) {
    return Error::of(ErrorKind::kNotFound,
                     "no job of this app has succeeded, so it has no stored input. Give one.");
  }
  default_to(job.labels.commit, latest->labels.commit);
  default_to(job.labels.branch, latest->labels.branch);
  default_to(job.labels.variant, latest->labels.variant);
  return api::add_from_json(job.request, latest->request);
}

}  // namespace

Result<api::BatchStatus> Batches::submit(const Origin& origin, const api::BatchRequest& request,
                                         JobService::Limits limits) const {
  storage::BatchRecord batch{.id = random_name(),
                             .team = origin.team,
                             .idempotency_key = origin.key,
                             .fingerprint = fingerprint_of(request),
                             .created_at = storage::now()};
  const std::vector<JobRecord> latest_inputs = TRY(journal_.latest_inputs(origin.team));
  std::vector<api::Submission> wanted = request.jobs;
  if (request.all_apps) {
    for (const JobRecord& latest : latest_inputs) wanted.push_back({.app = latest.app});
  }

  const std::tm time = fmt::gmtime(std::time_t(batch.created_at / 1000));
  const auto prepare = [&](api::Submission job) -> Result<JobRecord> {
    const bool repeats_input = job.request.input.sha256.empty();
    if (repeats_input) TRY(repeat_latest_input(job, latest_inputs));
    default_to(job.build, request.build);
    default_to(job.build, fmt::format("nightly-{:%Y%m%d-%H%M%S}", time));
    if (job.deadline_seconds == 0) job.deadline_seconds = request.deadline_seconds;
    job.priority = storage::Priority::kBatch;
    JobRecord record = TRY(service_.prepare(origin.team, job));
    record.batch = batch.id;
    record.repeats_input = repeats_input;
    return record;
  };
  std::vector<JobRecord> jobs;
  for (const api::Submission& submission : wanted) {
    if (Result<JobRecord> job = prepare(submission)) {
      batch.jobs.push_back(job->id);
      jobs.push_back(*std::move(job));
    } else {
      batch.refused.push_back({submission.app, job.error()});
    }
  }
  return status(origin.team, TRY(service_.submit(std::move(batch), std::move(jobs), limits)));
}

Result<std::chrono::seconds> Batches::retry_after(const std::string& team,
                                                  const api::BatchRequest& request) const {
  return service_.retry_after(
      team, request.all_apps ? TRY(journal_.latest_inputs(team)).size() : request.jobs.size());
}

Result<api::BatchStatus> Batches::status_of(storage::BatchRecord record) const {
  api::BatchStatus batch{std::move(record)};
  for (const std::string& job : batch.record.jobs) {
    batch.jobs.push_back(TRY(service_.status(batch.record.team, job)));
  }
  return batch;
}

Result<api::BatchStatus> Batches::status(const std::string& team, const std::string& id) const {
  return status_of(TRY(journal_.batch(team, id)));
}

Result<storage::Page<api::BatchStatus>> Batches::list(const std::string& team,
                                                      const storage::PageRequest& page) const {
  storage::Page<storage::BatchRecord> records = TRY(journal_.batches(team, page));
  storage::Page<api::BatchStatus> batches{.next_cursor = records.next_cursor};
  for (storage::BatchRecord& record : records.items) {
    batches.items.push_back(TRY(status_of(std::move(record))));
  }
  return batches;
}

Result<api::BatchStatus> Batches::cancel(const std::string& team, const std::string& id) const {
  const storage::BatchRecord batch = TRY(journal_.batch(team, id));
  // The last first, so that none starts in the slot of one just cancelled.
  for (auto job = batch.jobs.rbegin(); job != batch.jobs.rend(); ++job) {
    const Result<api::JobStatus> cancelled = service_.cancel(team, *job);
    if (!cancelled && cancelled.error().kind != ErrorKind::kConflict) return cancelled.error();
  }
  return status_of(batch);
}

std::shared_ptr<const void> Batches::watch(const storage::BatchRecord& batch,
                                           const std::function<void()>& wake) const {
  const auto watches = std::make_shared<std::vector<JobService::Watch>>();
  const auto unfinished = std::make_shared<std::atomic<size_t>>(batch.jobs.size());
  if (batch.jobs.empty()) wake();
  for (const std::string& job : batch.jobs) {
    watches->push_back(service_.watch(batch.team, job, JobService::Wake::kAtEnd, [=] {
      if (--*unfinished == 0) wake();
    }));
  }
  return watches;
}

}  // namespace dexmill::scheduler
