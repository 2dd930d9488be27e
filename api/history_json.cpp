#include "api/history_json.h"

#include <boost/json/parse.hpp>

#include "api/describe.h"

namespace dexmill::api {
namespace {

json::value metrics_or_null(const std::optional<storage::JobRecord>& job) {
  return job ? json::parse(job->metrics) : json::value();
}

json::object describe_app(const storage::App& app) {
  const storage::Build& latest = app.latest_build;
  json::object out = {{"app", app.name},
                      {"builds", app.build_count},
                      {"latest_build", latest.name},
                      {"updated_at", time_or_null(latest.latest_job.created_at)}};
  out["dex_bytes"] = app.result ? metrics_or_null(app.result).at("dex_bytes") : json::value();
  return out;
}

json::object describe_build(const storage::Build& build) {
  const storage::JobRecord& shown = build.result ? *build.result : build.latest_job;
  json::object out = {
      {"app", shown.app}, {"build", build.name}, {"created_at", time_or_null(build.created_at)}};
  add_labels(shown.labels, out);
  out["nightly"] = !shown.batch.empty();
  out["job_count"] = build.job_count;
  out["latest_job"] = build.latest_job.id;
  out["state"] = name_of(build.latest_job.state);
  out["metrics_job"] = text_or_null(build.result ? build.result->id : "");
  out["metrics"] = metrics_or_null(build.result);
  return out;
}

}  // namespace

std::string apps_to_json(const storage::Page<storage::App>& apps) {
  return with_page({}, "apps", apps, describe_app);
}

std::string builds_to_json(const storage::Page<storage::Build>& builds) {
  return with_page({}, "builds", builds, describe_build);
}

std::string build_to_json(const storage::Build& build, const storage::Page<JobStatus>& jobs) {
  return with_page(describe_build(build), "jobs", jobs,
                   [](const JobStatus& job) { return describe(job); });
}

}  // namespace dexmill::api
