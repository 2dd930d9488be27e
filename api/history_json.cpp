#include "api/history_json.h"

#include <boost/json/parse.hpp>
#include <span>

#include "api/describe.h"

namespace dexmill::api {
namespace {

json::object describe_app(const storage::App& app) {
  const storage::Build& latest = app.latest_build;
  json::object out = {{"app", app.name},
                      {"builds", app.build_count},
                      {"latest_build", latest.name},
                      {"updated_at", time_or_null(latest.latest_job.created_at)}};
  out["dex_bytes"] = app.result ? json::parse(app.result->metrics).at("dex_bytes") : json::value();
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
  out["metrics"] = nullptr;
  return out;
}

// Puts each build's metrics into `text` as they are stored. Parsing and printing them would take
// most of a page's time. No string holds a line break, so only the keys can match.
std::string with_metrics(std::string_view text, std::span<const storage::Build> builds) {
  constexpr std::string_view kNull = "null";
  const std::string line_start = "\n      ";
  const std::string key = line_start + "\"metrics\": ";
  size_t size = text.size();
  for (const storage::Build& build : builds)
    size += build.result ? build.result->metrics.size() : 0;
  std::string out;
  out.reserve(2 * size);  // With room for indenting.
  for (const storage::Build& build : builds) {
    const size_t value = text.find(key) + key.size();
    out += text.substr(0, value);
    text.remove_prefix(value + kNull.size());
    std::string_view metrics = build.result ? std::string_view(build.result->metrics) : kNull;
    for (size_t end = metrics.find('\n'); end < metrics.size() - 1; end = metrics.find('\n')) {
      out.append(metrics.substr(0, end)).append(line_start);
      metrics.remove_prefix(end + 1);
    }
    out += metrics.substr(0, metrics.find('\n'));
  }
  out += text;
  return out;
}

}  // namespace

std::string apps_to_json(const storage::Page<storage::App>& apps) {
  return with_page({}, "apps", apps, describe_app);
}

std::string builds_to_json(const storage::Page<storage::Build>& builds) {
  return with_metrics(with_page({}, "builds", builds, describe_build), builds.items);
}

std::string build_to_json(const storage::Build& build, const storage::Page<JobStatus>& jobs) {
  json::object out = describe_build(build);
  if (build.result) out["metrics"] = json::parse(build.result->metrics);
  return with_page(std::move(out), "jobs", jobs,
                   [](const JobStatus& job) { return describe(job); });
}

}  // namespace dexmill::api
