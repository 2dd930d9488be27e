#include "server/server.h"

#include <future>

#include "server/openapi.h"
#include "server/priority.h"
#include "server/routes.h"

namespace dexmill::server {

Result<std::unique_ptr<Server>> Server::start(const ServerOptions& options,
                                              scheduler::JobService::Parts parts,
                                              const storage::HistoryStore& history,
                                              storage::TokenStore& tokens) {
  TRY(check_exposure(options.address, tokens, options.tls || options.plain_http));
  std::unique_ptr<Server> server(new Server(options, tokens));
  server->http_ = TRY(HttpServer::listen(options.address, options.tls, options.http));
  parts.run = [run = std::move(parts.run)](const scheduler::JobSpec& job) {
    const bool is_small = job.weight == scheduler::weight_of(scheduler::Lane::kSmall);
    const auto run_nicely = [&] {
      is_small ? give_way_slightly() : give_way_to_requests();
      return run(job);
    };
    // On a thread of its own, since one that was made nicer cannot go back.
    return std::async(std::launch::async, run_nicely).get();
  };
  parts.on_finish = std::bind_front(&Monitor::note_finished, &server->monitor_);
  parts.on_warning = [log = options.log](const std::string& text) {
    log.write("warning", {{"message", text}});
  };
  server->service_ = TRY(scheduler::JobService::start(parts, options.queue));
  add_job_routes(server->routes_, *server->service_, parts.jobs, parts.blobs);
  add_batch_routes(server->routes_, *server->service_, parts.jobs);
  add_blob_routes(server->routes_, parts.blobs);
  add_history_routes(server->routes_, *server->service_, history, parts.blobs);
  add_dashboard_routes(server->routes_);
  add_token_routes(server->routes_, tokens);
  server->add_operator_routes();
  server->housekeeper_ = start_housekeeper(options.chores, *server->service_, parts, options.log);
  return server;
}

void Server::add_operator_routes() {
  const auto healthy = [](const Call&) { return Action(json_response("{\"status\": \"ok\"}\n")); };
  routes_.push_back({"GET", "/healthz", Role::kAnyone, healthy});
  routes_.push_back(
      {"GET", "/readyz", Role::kAnyone, [=, this](const Call& call) -> Result<Action> {
         if (!service_->draining()) return healthy(call);
         return Error::of(ErrorKind::kUnavailable,
                          "the server is stopping, and takes no new jobs.");
       }});
  routes_.push_back({"GET", "/metrics", Role::kRead, [this](const Call&) {
                       return Action(
                           Response{200,
                                    {{"Content-Type", "text/plain; version=0.0.4"}},
                                    monitor_.metrics(service_->load(), http_->connections())});
                     }});
  routes_.push_back({"GET", "/openapi.json", Role::kAnyone, [this](const Call&) {
                       return Action(Slow{[this]() -> Result<Response> {
                         return json_response(TRY(openapi_document(routes_)));
                       }});
                     }});
}

void Server::run(const std::stop_token& stop) {
  http_->run({[this](Exchange& exchange) { return dispatch(routes_, gate_, exchange); },
              std::bind_front(&Monitor::note_reply, &monitor_)},
             stop);
}

}  // namespace dexmill::server
