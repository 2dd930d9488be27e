// Apps and their builds.
#include "api/replies.h"
#include "server/routes.h"
#include "support/number.h"

namespace dexmill::server {
namespace {

using storage::JobStore;

constexpr size_t kMaxPageItems = 1000;

Result<storage::PageRequest> page_of(const Call& call) {
  storage::PageRequest page{.cursor = call.parameter("cursor")};
  if (call.parameters.contains("limit")) {
    page.limit =
        TRY(parse_number<size_t>(call.parameter("limit"), 1, kMaxPageItems).within("limit"));
  }
  return page;
}

Result<api::BuildStatus> status_of(const JobStore& jobs, const std::string& app,
                                   const storage::BuildRecord& record) {
  api::BuildStatus build{app, record};
  build.latest_job = TRY(jobs.job(record.latest_job));
  if (!record.latest_success.empty()) build.latest_success = TRY(jobs.job(record.latest_success));
  return build;
}

Result<Action> get_apps(const JobStore& jobs, const Call& call) {
  const storage::PageRequest page = TRY(page_of(call));
  return Action(json_response(api::apps_to_json(TRY(jobs.apps(page)))));
}

Result<Action> get_builds(const JobStore& jobs, const Call& call) {
  const std::string& app = call.captures[0];
  const storage::Page<storage::BuildRecord> records = TRY(jobs.builds(app, TRY(page_of(call))));
  storage::Page<api::BuildStatus> builds{.next_cursor = records.next_cursor};
  for (const storage::BuildRecord& record : records.items) {
    builds.items.push_back(TRY(status_of(jobs, app, record)));
  }
  return Action(json_response(api::builds_to_json(builds)));
}

Result<Action> get_build(const scheduler::JobService& service, const JobStore& jobs,
                         const Call& call) {
  const std::string& app = call.captures[0];
  const std::string& name = call.captures[1];
  const api::BuildStatus build = TRY(status_of(jobs, app, TRY(jobs.build(app, name))));
  storage::Page<storage::JobRecord> records = TRY(jobs.jobs_of(app, name, TRY(page_of(call))));
  storage::Page<api::JobStatus> statuses{.next_cursor = records.next_cursor};
  for (storage::JobRecord& record : records.items) {
    statuses.items.push_back(service.status_of(std::move(record)));
  }
  return Action(json_response(api::build_to_json(build, statuses)));
}

}  // namespace

void add_history_routes(std::vector<Route>& routes, const scheduler::JobService& service,
                        const JobStore& jobs) {
  const std::vector<std::string> paging = {"limit", "cursor"};
  routes.push_back(
      {"GET", "/v1/apps", Role::kRead, std::bind_front(get_apps, std::cref(jobs)), paging});
  routes.push_back({"GET", "/v1/apps/{app}/builds", Role::kRead,
                    std::bind_front(get_builds, std::cref(jobs)), paging});
  routes.push_back({"GET", "/v1/apps/{app}/builds/{build}", Role::kRead,
                    std::bind_front(get_build, std::cref(service), std::cref(jobs)), paging});
}

}  // namespace dexmill::server
