// The REST API, from the client's side.
#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>

#include "api/http_call.h"
#include "api/job_request.h"
#include "api/job_status.h"
#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::api {

class Client {
 public:
  using OnProgress = std::function<void(double fraction)>;

  // `cancel` ends any call but `submit` and `cancel`, without which a job would be left running.
  static Result<Client> make(const std::string& url, std::stop_token cancel);

  // Sends `bytes` unless the server has them. Returns their digest.
  Result<std::string> upload(Bytes bytes, OnProgress on_progress) const;
  // `app` and `build` may be empty.
  Result<JobStatus> submit(const std::string& app, const std::string& build,
                           const JobRequest& request) const;
  // Returns when the job has finished, or after `limit`.
  Result<JobStatus> wait(const std::string& id, std::chrono::milliseconds limit) const;
  Status cancel(const std::string& id) const;
  // Fails if what `sink` got is not what the job says it made.
  Status download(const storage::JobRecord& job, const JobResultKind& kind,
                  const std::function<Status(Bytes)>& sink, OnProgress on_progress = {}) const;

 private:
  HttpCall prepare(std::string method, const std::string& target) const;

  HttpCall common_;  // Its `target` is the URL's path.
};

}  // namespace dexmill::api
