#include "scheduler/service/job_task.h"

#include <algorithm>

#include "api/report_json.h"
#include "api/request_json.h"
#include "scheduler/service/admission.h"
#include "support/check.h"

namespace dexmill::scheduler {
namespace {

using storage::Shelf;

Result<JobOutcome> run_engine(const JobTask& task, const TaskControl& control,
                              const RunEngine& run) {
  api::JobRequest request;
  TRY(api::add_from_json(request, task.request));
  api::ResolvedJob resolved = TRY(api::resolve(request, [&](const api::FileRef& file) {
    const auto found = std::ranges::find(task.files, file.sha256, &JobTask::File::digest);
    DEXMILL_CHECK(found != task.files.end());
    return std::filesystem::path(found->path);
  }));
  JobSpec spec{.input = std::move(resolved.input),
               .options = std::move(resolved.options),
               .artifact = task.artifact,
               .on_progress = control.on_progress,
               .cancel = control.cancel,
               .weight = task.weight};
  spec.cache_scope = task.cache_scope;
  spec.measure_classes = task.in_history;
  JobResult result = TRY(run(spec));
  return JobOutcome{.mapping = std::move(result.mapping),
                    .report = api::report_to_json(result.report),
                    .profile = std::move(result.profile),
                    .sizes = std::move(result.class_sizes),
                    .metrics = api::metrics_to_json(result.report)};
}

}  // namespace

Result<std::vector<std::string>> digests_in(const std::string& request) {
  api::JobRequest parsed;
  TRY(api::add_from_json(parsed, request));
  std::vector<std::string> digests;
  TRY(parsed.for_each_file([&](const api::FileRef& file) {
    digests.push_back(file.sha256);
    return Status();
  }));
  return digests;
}

Result<JobTask> task_of(const storage::JobRecord& job, storage::BlobStore& blobs) {
  JobTask task{
      .request = job.request, .weight = weight_of(lane_of(job)), .in_history = !job.app.empty()};
  for (const std::string& digest : TRY(digests_in(job.request))) {
    std::string path = TRY(blobs.fetch(job.team, digest));
    task.files.push_back({digest, std::move(path)});
  }
  return task;
}

JobOutcome run_task(const JobTask& task, const TaskControl& control, const RunEngine& run) {
  Result<JobOutcome> outcome = catching_exceptions([&] { return run_engine(task, control, run); });
  return outcome ? *std::move(outcome) : JobOutcome::failure(outcome.error());
}

Status store_results(const JobOutcome& outcome, TemporaryFile artifact, storage::BlobStore& blobs,
                     storage::JobRecord& job) {
  const auto keep = [&](const std::string& bytes) {
    return blobs.add_bytes(job.team, Shelf::kRecords, as_bytes(bytes));
  };
  job.artifact = TRY(blobs.add_file(job.team, Shelf::kPackages, std::move(artifact)));
  job.mapping = TRY(keep(outcome.mapping));
  job.report = TRY(keep(outcome.report));
  if (!outcome.profile.empty()) job.profile = TRY(keep(outcome.profile));
  if (!outcome.sizes.empty()) job.sizes = TRY(keep(outcome.sizes));
  job.metrics = outcome.metrics;
  return {};
}

}  // namespace dexmill::scheduler
