// The REST API over a queue of jobs and its stores.
#pragma once

#include <memory>
#include <stop_token>
#include <vector>

#include "scheduler/job_service.h"
#include "server/http_server.h"
#include "server/router.h"
#include "support/result.h"

namespace dexmill::server {

struct ServerOptions {
  ListenAddress address;
  scheduler::QueueLimits queue;
  HttpLimits http;
};

class Server {
 public:
  // Listens, and resumes the jobs that were left unfinished.
  static Result<std::unique_ptr<Server>> start(const ServerOptions& options,
                                               const scheduler::JobService::Parts& parts);

  ListenAddress address() const { return http_->address(); }
  // Answers requests until `stop`.
  void run(const std::stop_token& stop);

 private:
  Server() = default;

  // The service goes first, because its threads wake the HTTP server's connections.
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<scheduler::JobService> service_;
  std::vector<Route> routes_;
};

}  // namespace dexmill::server
