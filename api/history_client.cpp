#include "api/history_client.h"

#include <fmt/format.h>

#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

#include "api/describe.h"

namespace dexmill::api {
namespace {

constexpr size_t kMaxPageItems = 1000;

// Leaves out those that are empty.
std::string query_of(std::initializer_list<std::pair<std::string_view, std::string>> parameters) {
  std::string query;
  for (const auto& [name, value] : parameters) {
    if (value.empty()) continue;
    query += fmt::format("{}{}={}", query.empty() ? '?' : '&', name, percent_encode(value));
  }
  return query;
}

Result<json::value> member_of(const std::string& reply, std::string_view key) try {
  return json::parse(reply).at(key);
} catch (const std::exception&) {
  return Error::io("the reply has no \"{}\", so it is not dexmill's. Check --server.", key);
}

}  // namespace

HistoryClient::HistoryClient(const Client& client, const std::string& app)
    : client_(client), path_("/v1/apps/" + percent_encode(app)) {}

std::string HistoryClient::build_path(const std::string& build) const {
  return path_ + "/builds/" + percent_encode(build);
}

Result<Series> HistoryClient::series(const SeriesQuery& query) const {
  Series all;
  std::vector<SeriesPoint>& points = all.points.items;
  do {
    const size_t limit = std::min(query.limit - points.size(), kMaxPageItems);
    const std::string parameters =
        query_of({{"name", fmt::to_string(fmt::join(query.metrics, ","))},
                  {"branch", query.branch},
                  {"variant", query.variant},
                  {"since", query.since},
                  {"until", query.until},
                  {"nightly", query.nightly ? "true" : ""},
                  {"limit", std::to_string(limit)},
                  {"cursor", all.points.next_cursor}});
    Series page = TRY(series_from_json(TRY(client_.get(path_ + "/metrics" + parameters))));
    all.app = std::move(page.app);
    all.names = std::move(page.names);
    all.points.next_cursor = std::move(page.points.next_cursor);
    std::ranges::move(page.points.items, std::back_inserter(points));
  } while (!all.points.next_cursor.empty() && points.size() < query.limit);
  return all;
}

Result<BaseJob> HistoryClient::find_base(const Base& base, const std::string& head,
                                         const std::string& variant) const {
  const std::string of_variant = variant.empty() ? "" : fmt::format(" of variant \"{}\"", variant);
  if (!base.build.empty()) {
    const std::string target = build_path(base.build) + query_of({{"variant", variant}});
    const json::value job = TRY(member_of(TRY(client_.get(target)), "metrics_job"));
    if (job.is_string()) return BaseJob{base.build, text_of(job)};
    return Error::of(ErrorKind::kConflict,
                     "no job{} has succeeded for build \"{}\". Wait for it, or name another base.",
                     of_variant, base.build);
  }
  const Series latest = TRY(series({.branch = base.branch, .variant = variant, .limit = 2}));
  for (const SeriesPoint& point : latest.points.items) {
    if (point.build != head) return BaseJob{point.build, point.job};
  }
  return Error::of(ErrorKind::kNotFound,
                   "branch \"{}\" has no other build{} that succeeded. Submit one with --branch.",
                   base.branch, of_variant);
}

Result<Metrics> HistoryClient::metrics_of(const std::string& job) const {
  const std::string reply = TRY(client_.get(job_path(percent_encode(job))));
  return Metrics::parse(json::serialize(TRY(member_of(reply, "metrics"))));
}

Result<Diff> HistoryClient::diff(const std::string& base, const std::string& head,
                                 const std::string& variant, size_t limit) const {
  const std::string parameters = query_of(
      {{"base", base}, {"head", head}, {"variant", variant}, {"limit", std::to_string(limit)}});
  return diff_from_json(TRY(client_.get(path_ + "/diff" + parameters)));
}

Result<std::string> HistoryClient::retrace(const std::string& build, const std::string& job,
                                           std::string_view trace) const {
  return client_.call("POST", build_path(build) + "/retrace" + query_of({{"job", job}}), trace);
}

}  // namespace dexmill::api
