#include "server/server.h"

#include "server/routes.h"

namespace dexmill::server {

Result<std::unique_ptr<Server>> Server::start(const ServerOptions& options,
                                              const scheduler::JobService::Parts& parts) {
  std::unique_ptr<Server> server(new Server);
  server->http_ = TRY(HttpServer::listen(options.address, options.http));
  server->service_ = TRY(scheduler::JobService::start(parts, options.queue));
  add_job_routes(server->routes_, *server->service_, parts.blobs);
  add_history_routes(server->routes_, *server->service_, parts.jobs);
  server->routes_.push_back({"GET", "/healthz", [](const Call&) {
                               return Action(json_response("{\"status\": \"ok\"}\n"));
                             }});
  return server;
}

void Server::run(const std::stop_token& stop) {
  http_->run(
      [this](const Request& request) -> Result<Action> {
        if (const std::optional<api::Problem> problem = foreign_request_problem(request)) {
          return Action(problem_response(*problem));
        }
        return dispatch(routes_, request);
      },
      stop);
}

}  // namespace dexmill::server
