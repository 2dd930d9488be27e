// Many apps as one nightly run: the body of POST /v1/batches, and the replies.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/job_status.h"
#include "api/submission.h"
#include "storage/job_record.h"
#include "storage/page.h"
#include "support/result.h"

namespace dexmill::api {

struct BatchRequest {
  // Each has an app, and no two the same. One with no input repeats the app's latest stored input,
  // with its options and, where it gives none, its labels.
  std::vector<Submission> jobs;
  bool all_apps = false;  // In place of `jobs`: each app that has a stored input.
  // For the jobs that give none.
  std::string build;
  double deadline_seconds = 0;
};

// Equal requests give equal text.
std::string batch_request_to_json(const BatchRequest& request);
Result<BatchRequest> batch_request_from_json(std::string_view text);

struct BatchStatus {
  storage::BatchRecord record;
  std::vector<JobStatus> jobs;

  bool is_finished() const;
};

inline std::string batch_path(const std::string& id) { return "/v1/batches/" + id; }

std::string batch_to_json(const BatchStatus& batch);
// Fills in the id, the refused apps, and each job as `job_from_json` does.
Result<BatchStatus> batch_from_json(std::string_view text);
std::string batches_to_json(const storage::Page<BatchStatus>& batches);

}  // namespace dexmill::api
