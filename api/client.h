// The REST API, from the client's side.
#pragma once

#include <chrono>
#include <functional>
#include <stop_token>
#include <string>
#include <string_view>

#include "api/http_call.h"
#include "api/job_request.h"
#include "api/job_status.h"
#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::api {

struct ServerAccess {
  std::string url = "http://127.0.0.1:8080";
  std::string token;
  std::string ca_file;        // The certificates to trust. Empty for the system's.
  double retry_seconds = 60;  // For each call, from its first failure.
};

// Makes `text` safe as a segment of a path, or as a value in a query.
std::string percent_encode(std::string_view text);

// A call is repeated, with backoff, while the server is down or busy. If that lasts too long, the
// error is kUnavailable or kBusy. Safe on any thread.
class Client {
 public:
  using OnProgress = std::function<void(double fraction)>;
  using OnRetry = std::function<void(const Error& cause, double pause_seconds)>;

  // `cancel` ends any call but `cancel` itself. A `create` first gets the reply that is under way,
  // or its job would be left running.
  static Result<Client> make(const ServerAccess& server, std::stop_token cancel,
                             OnRetry on_retry = {});

  // These give the body of a 2xx reply, and make any other an error. `target` is as /v1/apps?a=b.
  Result<std::string> get(const std::string& target) const { return call("GET", target); }
  Result<std::string> call(const std::string& method, const std::string& target,
                           std::string_view body = {}) const;
  // A POST of JSON that takes effect once however often it is sent. An empty key means a new one.
  Result<std::string> create(const std::string& target, std::string_view json,
                             const std::string& idempotency_key = {}) const;
  // A GET that the server answers when the job or batch at `path` has finished, or after `limit`.
  Result<std::string> wait(const std::string& path, std::chrono::milliseconds limit) const;
  // A DELETE of the job or batch at `path`, which is tried once.
  Status cancel(const std::string& path) const;

  // Sends `bytes` unless the server has them. Returns their digest.
  Result<std::string> upload(Bytes bytes, OnProgress on_progress) const;
  // Fails if what `sink` got is not what the job says it made. It gets no byte twice.
  Status download(const storage::JobRecord& job, const JobResultKind& kind,
                  const std::function<Status(Bytes)>& sink, OnProgress on_progress = {}) const;

 private:
  HttpCall prepare(std::string method, const std::string& target) const;
  Result<HttpReply> with_retries(const std::function<Result<HttpReply>()>& attempt) const;
  Result<std::string> body_of(const HttpCall& call) const;

  HttpCall common_;  // Its `target` is the URL's path.
  std::chrono::duration<double> retry_limit_{};
  OnRetry on_retry_;
};

}  // namespace dexmill::api
