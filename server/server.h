// The REST API over a queue of jobs and its stores.
#pragma once

#include <memory>
#include <optional>
#include <stop_token>
#include <vector>

#include "scheduler/service/job_service.h"
#include "server/access.h"
#include "server/housekeeper.h"
#include "server/http_server.h"
#include "server/log.h"
#include "server/monitor.h"
#include "server/router.h"
#include "storage/history_store.h"
#include "storage/token_store.h"
#include "support/result.h"

namespace dexmill::server {

struct ServerOptions {
  ListenAddress address;
  scheduler::QueueLimits queue;
  Chores chores;
  HttpLimits http;
  std::optional<TlsFiles> tls;
  bool plain_http = false;  // A proxy in front does TLS, so no address needs it here.
  Log log;
};

class Server {
 public:
  // Listens, and resumes the jobs that were left unfinished. It sets the hooks in `parts`.
  static Result<std::unique_ptr<Server>> start(const ServerOptions& options,
                                               scheduler::JobService::Parts parts,
                                               const storage::HistoryStore& history,
                                               storage::TokenStore& tokens);

  ListenAddress address() const { return http_->address(); }
  const std::vector<Route>& routes() const { return routes_; }
  scheduler::JobService& service() { return *service_; }
  // Answers requests until `stop`.
  void run(const std::stop_token& stop);

 private:
  Server(const ServerOptions& options, const storage::TokenStore& tokens)
      : gate_(tokens, options.address), monitor_(options.log) {}
  void add_operator_routes();

  Gate gate_;
  Monitor monitor_;
  // The service goes first, because its threads wake the HTTP server's connections.
  std::unique_ptr<HttpServer> http_;
  std::unique_ptr<scheduler::JobService> service_;
  std::vector<Route> routes_;
  std::jthread housekeeper_;
};

}  // namespace dexmill::server
