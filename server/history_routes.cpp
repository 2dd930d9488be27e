// Apps and their builds.
#include "api/replies.h"
#include "server/parameters.h"
#include "server/routes.h"

namespace dexmill::server {
namespace {

using storage::HistoryStore;

Result<Action> get_apps(const HistoryStore& history, const Call& call) {
  const storage::PageRequest page = TRY(page_of(call));
  return Action(json_response(api::apps_to_json(TRY(history.apps(call.caller.team, page)))));
}

Result<Action> get_builds(const HistoryStore& history, const Call& call) {
  const storage::AppName app{call.caller.team, call.captures[0]};
  const storage::PageRequest page = TRY(page_of(call));
  return Action(json_response(api::builds_to_json(TRY(history.builds(app, "", page)))));
}

Result<Action> get_build(const scheduler::JobService& service, const HistoryStore& history,
                         const Call& call) {
  const storage::AppName app{call.caller.team, call.captures[0]};
  const storage::PageRequest page = TRY(page_of(call));
  const storage::Build build = TRY(history.build(app, call.captures[1]));
  storage::Page<storage::JobRecord> records = TRY(history.jobs_of(app, build.name, page));
  storage::Page<api::JobStatus> statuses{.next_cursor = records.next_cursor};
  for (storage::JobRecord& record : records.items) {
    statuses.items.push_back(service.status_of(std::move(record)));
  }
  return Action(json_response(api::build_to_json(build, statuses)));
}

}  // namespace

void add_history_routes(std::vector<Route>& routes, const scheduler::JobService& service,
                        const HistoryStore& history) {
  const std::vector<std::string> paging = {"limit", "cursor"};
  routes.push_back(
      {"GET", "/v1/apps", Role::kRead, std::bind_front(get_apps, std::cref(history)), paging});
  routes.push_back({"GET", "/v1/apps/{app}/builds", Role::kRead,
                    std::bind_front(get_builds, std::cref(history)), paging});
  routes.push_back({"GET", "/v1/apps/{app}/builds/{build}", Role::kRead,
                    std::bind_front(get_build, std::cref(service), std::cref(history)), paging});
}

}  // namespace dexmill::server
