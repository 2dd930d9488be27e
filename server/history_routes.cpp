// Apps and their builds: lists, series, sizes, diffs and retracing.
#include <fmt/format.h>

#include <algorithm>

#include "api/client.h"
#include "api/diff_text.h"
#include "api/history_json.h"
#include "api/series.h"
#include "formats/mapping/retrace.h"
#include "server/parameters.h"
#include "server/routes.h"
#include "support/mapped_file.h"
#include "support/number.h"

namespace dexmill::server {
namespace {

using storage::AppName;
using storage::JobRecord;
using storage::JobState;

constexpr size_t kSeriesPoints = 1000;
constexpr size_t kDiffRows = 20;
constexpr size_t kMaxDiffRows = 1'000'000;
constexpr size_t kMaxTraceBytes = 4 << 20;

struct Stores {
  const scheduler::JobService& service;
  const storage::HistoryStore& history;
  storage::BlobStore& blobs;
};

using Answer = Result<Response> (*)(const Stores&, const Call&);

// Any of these calls may read a thousand records or a blob.
auto slow(const Stores& stores, Answer answer) {
  return [stores, answer](const Call& call) -> Result<Action> {
    return Action(Slow{[stores, answer, call] { return answer(stores, call); }});
  };
}

Response text_response(std::string_view type, std::string text) {
  return {.headers = {{"Content-Type", fmt::format("{}; charset=utf-8", type)}},
          .body = std::move(text)};
}

// A NUL would let a name reach into the keys of another.
Result<AppName> app_of(const Call& call) {
  TRY(api::check_name("app", call.captures[0]));
  return AppName{call.caller.team, call.captures[0]};
}

// Empty if it is absent.
Result<std::string> name_of(const Call& call, const std::string& parameter) {
  if (call.parameters.contains(parameter)) {
    TRY(api::check_name(parameter, call.parameter(parameter)));
  }
  return call.parameter(parameter);
}

// Whether `format` is `other`. The default is JSON.
Result<bool> wants(const Call& call, std::string_view other) {
  const std::string format = call.parameter("format");
  if (format.empty() || format == "json" || format == other) return format == other;
  return Error::bad_input("format is \"{}\". Give json or {}.", format, other);
}

// The history learns of a job only when it is added and when it ends.
api::JobStatus present_status(const Stores& stores, JobRecord job) {
  if (is_finished(job.state)) return {std::move(job)};
  Result<api::JobStatus> status = stores.service.status(job.team, job.id);
  return status ? *std::move(status) : api::JobStatus{std::move(job)};
}

void update_state(const Stores& stores, storage::Build& build) {
  if (is_finished(build.latest_job.state)) return;
  const JobState state = present_status(stores, build.latest_job).record.state;
  // If it succeeded just now, `build` lacks its result.
  build.latest_job.state = state == JobState::kSucceeded ? JobState::kRunning : state;
}

Result<JobRecord> succeeded_job(const Stores& stores, const AppName& app, const std::string& id) {
  JobRecord job = TRY(stores.history.job(app, id));
  if (job.state == JobState::kSucceeded) return job;
  return Error::of(ErrorKind::kConflict, "job {} has not succeeded, so it has no results.", id);
}

Result<JobRecord> result_of(const storage::Build& build, const std::string& variant) {
  if (build.result) return *build.result;
  return Error::of(ErrorKind::kConflict,
                   "no job{} has succeeded for build \"{}\". Wait for one, or submit it again.",
                   variant.empty() ? "" : fmt::format(" of variant \"{}\"", variant), build.name);
}

// The job that stands for the build in the path, unless the query names another of its jobs.
Result<JobRecord> chosen_job(const Stores& stores, const Call& call) {
  const AppName app = TRY(app_of(call));
  const std::string variant = TRY(name_of(call, "variant"));
  const storage::Build build = TRY(stores.history.build(app, call.captures[1], variant));
  if (!call.parameters.contains("job")) return result_of(build, variant);
  JobRecord job = TRY(succeeded_job(stores, app, call.parameter("job")));
  if (job.build == build.name) return job;
  return Error::bad_input("job {} is of build \"{}\", not \"{}\".", job.id, job.build, build.name);
}

Result<MappedFile> open_blob(const Stores& stores, const JobRecord& job,
                             const std::string& digest) {
  return MappedFile::open(TRY(stores.blobs.fetch(job.team, digest)));
}

Result<api::MeasuredJob> with_sizes(const Stores& stores, JobRecord job) {
  const MappedFile blob = TRY(open_blob(stores, job, job.sizes));
  return api::MeasuredJob{std::move(job), TRY(storage::decode_sizes(blob.bytes()))};
}

Result<Response> get_apps(const Stores& stores, const Call& call) {
  const storage::PageRequest page = TRY(page_of(call));
  return json_response(api::apps_to_json(TRY(stores.history.apps(call.caller.team, page))));
}

Result<Response> get_builds(const Stores& stores, const Call& call) {
  const AppName app = TRY(app_of(call));
  const std::string branch = TRY(name_of(call, "branch"));
  storage::Page<storage::Build> builds =
      TRY(stores.history.builds(app, branch, TRY(page_of(call))));
  for (storage::Build& build : builds.items) update_state(stores, build);
  return json_response(api::builds_to_json(builds));
}

Result<Response> get_build(const Stores& stores, const Call& call) {
  const AppName app = TRY(app_of(call));
  storage::Build build =
      TRY(stores.history.build(app, call.captures[1], TRY(name_of(call, "variant"))));
  update_state(stores, build);
  storage::Page<JobRecord> jobs = TRY(stores.history.jobs_of(app, build.name, TRY(page_of(call))));
  storage::Page<api::JobStatus> statuses{.next_cursor = jobs.next_cursor};
  for (JobRecord& job : jobs.items)
    statuses.items.push_back(present_status(stores, std::move(job)));
  return json_response(api::build_to_json(build, statuses));
}

Result<storage::SeriesFilter> filter_of(const Call& call) {
  storage::SeriesFilter filter;
  filter.branch = TRY(name_of(call, "branch"));
  filter.variant = TRY(name_of(call, "variant"));
  if (call.parameters.contains("nightly")) {
    const std::string value = call.parameter("nightly");
    filter.nightly = value != "false";
    if (filter.nightly && !value.empty() && value != "true") {
      return Error::bad_input("nightly is \"{}\". Give true or false.", value);
    }
  }
  for (const auto& [name, time] : {std::pair("since", &filter.since), {"until", &filter.until}}) {
    if (!call.parameters.contains(name)) continue;
    *time = TRY(api::parse_time(call.parameter(name)).within(name));
  }
  return filter;
}

// By RFC 8288, for a format that has no place for a cursor.
std::string next_page_link(const Call& call, const std::string& cursor) {
  std::string query = "?cursor=" + api::percent_encode(cursor);
  for (const auto& [name, value] : call.parameters) {
    if (name != "cursor") query += fmt::format("&{}={}", name, api::percent_encode(value));
  }
  return fmt::format("<{}>; rel=\"next\"", query);
}

Result<Response> get_metrics(const Stores& stores, const Call& call) {
  const AppName app = TRY(app_of(call));
  const bool wants_csv = TRY(wants(call, "csv"));
  std::vector<std::string> names = TRY(api::parse_metric_names(call.parameter("name")));
  storage::PageRequest page = TRY(page_of(call));
  if (!call.parameters.contains("limit")) page.limit = kSeriesPoints;
  const storage::Page<storage::Point> points =
      TRY(stores.history.series(app, TRY(filter_of(call)), page));
  const api::Series series =
      TRY(api::make_series(app.app, std::move(names), points, page.cursor.empty()));
  if (!wants_csv) return json_response(api::series_to_json(series));
  Response response = text_response("text/csv", api::series_to_csv(series));
  response.headers["Content-Disposition"] = attachment_header(app.app + ".csv");
  if (!points.next_cursor.empty()) {
    response.headers["Link"] = next_page_link(call, points.next_cursor);
  }
  return response;
}

Result<Response> get_sizes(const Stores& stores, const Call& call) {
  const api::MeasuredJob build = TRY(with_sizes(stores, TRY(chosen_job(stores, call))));
  return json_response(api::sizes_to_json(build, call.parameter("package")));
}

// `side` is the parameter that names a build, or else a job.
Result<api::MeasuredJob> side_of_diff(const Stores& stores, const Call& call,
                                      const std::string& side) {
  const AppName app = TRY(app_of(call));
  const std::string name = TRY(name_of(call, side));
  if (name.empty()) return Error::bad_input("{} is missing. Give base=BUILD&head=BUILD.", side);
  const std::string variant = TRY(name_of(call, "variant"));
  const Result<storage::Build> build = stores.history.build(app, name, variant);
  if (build) return with_sizes(stores, TRY(result_of(*build, variant)));
  if (!stores.history.job(app, name)) return build.error();
  return with_sizes(stores, TRY(succeeded_job(stores, app, name)));
}

Result<Response> get_diff(const Stores& stores, const Call& call) {
  const bool wants_markdown = TRY(wants(call, "markdown"));
  size_t limit = kDiffRows;
  if (call.parameters.contains("limit")) {
    limit = TRY(parse_number<size_t>(call.parameter("limit"), 1, kMaxDiffRows).within("limit"));
  }
  const api::MeasuredJob base = TRY(side_of_diff(stores, call, "base"));
  const api::MeasuredJob head = TRY(side_of_diff(stores, call, "head"));
  const api::Diff diff = TRY(api::compare(base, head, limit));
  return wants_markdown ? text_response("text/markdown", api::diff_to_markdown(diff))
                        : json_response(api::diff_to_json(diff));
}

// Guessing which job's app crashed would give a trace that looks right and is not.
Status require_one_mapping(const Stores& stores, const JobRecord& chosen) {
  const AppName app{chosen.team, chosen.app};
  storage::PageRequest page;
  do {
    const storage::Page<JobRecord> jobs = TRY(stores.history.jobs_of(app, chosen.build, page));
    for (const JobRecord& job : jobs.items) {
      if (job.state != JobState::kSucceeded || job.mapping == chosen.mapping) continue;
      return Error::of(ErrorKind::kConflict,
                       "build \"{}\" has several different mappings, as of the jobs {} and {}. "
                       "Name the job that made the app, with --job or job=ID.",
                       chosen.build, chosen.id, job.id);
    }
    page.cursor = jobs.next_cursor;
  } while (!page.cursor.empty());
  return {};
}

Result<Action> post_retrace(const Stores& stores, const Call& call) {
  JobRecord job = TRY(chosen_job(stores, call));
  if (!call.parameters.contains("job")) TRY(require_one_mapping(stores, job));
  return Action(receive_text(
      kMaxTraceBytes, [stores, job = std::move(job)](const std::string& trace) -> Result<Response> {
        const MappedFile file = TRY(open_blob(stores, job, job.mapping));
        const mapping::Mapping mapping = TRY(mapping::Mapping::read(as_text(file.bytes())));
        return text_response("text/plain",
                             TRY(mapping::retrace(mapping, trace).within("the trace")));
      }));
}

}  // namespace

void add_history_routes(std::vector<Route>& routes, const scheduler::JobService& service,
                        const storage::HistoryStore& history, storage::BlobStore& blobs) {
  const Stores stores{service, history, blobs};
  const auto add = [&](const std::string& path, Answer answer,
                       std::vector<std::string> parameters) {
    routes.push_back({"GET", path, Role::kRead, slow(stores, answer), std::move(parameters)});
  };
  add("/v1/apps", get_apps, {"limit", "cursor"});
  add("/v1/apps/{app}/builds", get_builds, {"branch", "limit", "cursor"});
  add("/v1/apps/{app}/builds/{build}", get_build, {"variant", "limit", "cursor"});
  add("/v1/apps/{app}/builds/{build}/sizes", get_sizes, {"variant", "job", "package"});
  add("/v1/apps/{app}/metrics", get_metrics,
      {"name", "branch", "variant", "nightly", "since", "until", "format", "limit", "cursor"});
  add("/v1/apps/{app}/diff", get_diff, {"base", "head", "variant", "format", "limit"});
  routes.push_back({"POST",
                    "/v1/apps/{app}/builds/{build}/retrace",
                    Role::kRead,
                    std::bind_front(post_retrace, stores),
                    {"job"}});
}

}  // namespace dexmill::server
