// One run of a stored job, as plain data, so that it can happen in this process or in another.
#pragma once

#include <functional>
#include <stop_token>
#include <string>
#include <tuple>
#include <vector>

#include "scheduler/engine.h"
#include "storage/blob_store.h"
#include "storage/job_record.h"
#include "support/result.h"

namespace dexmill::scheduler {

struct JobTask {
  struct File {
    std::string digest;
    std::string path;

    static auto fields(auto& r) { return std::tie(r.digest, r.path); }
  };

  std::string request;  // JSON.
  std::vector<File> files;
  std::string artifact;  // The path to write.
  std::string cache_scope;
  unsigned weight = 1;
  bool in_history = false;

  static auto fields(auto& r) {
    return std::tie(r.request, r.files, r.artifact, r.cache_scope, r.weight, r.in_history);
  }
};

struct JobOutcome {
  enum class End : uint8_t { kSucceeded, kFailed, kCrashed };

  End end = End::kSucceeded;
  Error error;  // Unless it succeeded.
  std::string mapping;
  std::string report;
  std::string profile;
  std::string sizes;
  std::string metrics;

  static JobOutcome failure(Error error) { return {End::kFailed, std::move(error)}; }
  static auto fields(auto& r) {
    return std::tie(r.end, r.error, r.mapping, r.report, r.profile, r.sizes, r.metrics);
  }
};

struct TaskControl {
  std::function<void(const Progress&)> on_progress;  // Called on any thread.
  std::stop_token cancel;
};

using RunEngine = std::function<Result<JobResult>(const JobSpec&)>;

// The digests of the files that a request, as JSON, names.
Result<std::vector<std::string>> digests_in(const std::string& request);

// Finds the job's files. The caller sets `artifact` and `cache_scope`.
Result<JobTask> task_of(const storage::JobRecord& job, storage::BlobStore& blobs);

JobOutcome run_task(const JobTask& task, const TaskControl& control, const RunEngine& run);

// Stores the results, and puts their digests in `job`.
Status store_results(const JobOutcome& outcome, TemporaryFile artifact, storage::BlobStore& blobs,
                     storage::JobRecord& job);

}  // namespace dexmill::scheduler
