#include "api/replies.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <boost/json/parse.hpp>

#include "api/json.h"

namespace dexmill::api {
namespace {

using storage::JobState;

json::value text_or_null(const std::string& text) {
  return text.empty() ? json::value() : json::value(text);
}

json::value time_or_null(uint64_t milliseconds) {
  if (milliseconds == 0) return nullptr;
  const std::tm time = fmt::gmtime(static_cast<std::time_t>(milliseconds / 1000));
  return json::value(fmt::format("{:%FT%T}.{:03}Z", time, milliseconds % 1000));
}

json::object describe(const Problem& problem) {
  return {{"type", "about:blank"},
          {"title", title_of(problem)},
          {"status", problem.status},
          {"detail", problem.detail}};
}

json::object describe(const JobStatus& status) {
  const storage::JobRecord& job = status.record;
  json::object out = {{"id", job.id},
                      {"state", name_of(job.state)},
                      {"app", text_or_null(job.app)},
                      {"build", text_or_null(job.build)},
                      {"created_at", time_or_null(job.created_at)},
                      {"started_at", time_or_null(job.started_at)},
                      {"finished_at", time_or_null(job.finished_at)}};
  if (job.state == JobState::kRunning) {
    out["progress"] = {{"phase", status.progress.phase}, {"fraction", status.progress.fraction}};
  } else if (job.state == JobState::kFailed) {
    out["error"] = describe(to_problem(job.error));
  } else if (job.state == JobState::kSucceeded) {
    json::object& results = out["results"].emplace_object();
    for (const JobResultKind& kind : kJobResults) {
      if ((job.*kind.digest).empty()) continue;
      results[kind.name] = {{"url", result_path(job.id, kind)}, {"sha256", job.*kind.digest}};
    }
    out["metrics"] = json::parse(job.metrics);
  }
  return out;
}

json::object describe(const storage::AppRecord& app) {
  return {{"app", app.name}, {"builds", app.builds}, {"latest_build", app.latest_build}};
}

json::object describe(const BuildStatus& build) {
  const std::optional<storage::JobRecord>& success = build.latest_success;
  return {{"app", build.app},
          {"build", build.record.name},
          {"created_at", time_or_null(build.record.created_at)},
          {"job_count", build.record.jobs},
          {"latest_job", build.latest_job.id},
          {"state", name_of(build.latest_job.state)},
          {"metrics_job", text_or_null(build.record.latest_success)},
          {"metrics", success ? json::parse(success->metrics) : json::value()}};
}

template <class Item>
std::string with_page(json::object out, std::string_view name, const storage::Page<Item>& page) {
  json::array& items = out[name].emplace_array();
  for (const Item& item : page.items) items.push_back(describe(item));
  out["next_cursor"] = text_or_null(page.next_cursor);
  return to_text(out);
}

std::string text_at(const json::value& value, std::string_view pointer) {
  return std::string(value.at_pointer(pointer).as_string());
}

}  // namespace

std::string problem_to_json(const Problem& problem) { return to_text(describe(problem)); }

Problem problem_from_json(unsigned status, std::string_view text) try {
  return {status, text_at(json::parse(text), "/detail")};
} catch (const std::exception&) {
  return {502, fmt::format("the reply, with status {}, is not dexmill's. Check --server.", status)};
}

std::string job_to_json(const JobStatus& job) { return to_text(describe(job)); }

Result<JobStatus> job_from_json(std::string_view text) try {
  const json::value in = json::parse(text);
  JobStatus status;
  storage::JobRecord& job = status.record;
  job.id = text_at(in, "/id");
  const auto* state = std::ranges::find(kJobStateNames, text_at(in, "/state"));
  if (state == kJobStateNames.end()) throw std::out_of_range("state");
  job.state = static_cast<JobState>(state - kJobStateNames.begin());
  if (job.state == JobState::kRunning) {
    status.progress.phase = text_at(in, "/progress/phase");
    status.progress.fraction = in.at_pointer("/progress/fraction").to_number<double>();
  } else if (job.state == JobState::kFailed) {
    job.error = to_error(
        {in.at_pointer("/error/status").to_number<unsigned>(), text_at(in, "/error/detail")});
  } else if (job.state == JobState::kSucceeded) {
    for (const JobResultKind& kind : kJobResults) {
      if (kind.name == kProfile.name && !in.at("results").as_object().contains(kind.name)) continue;
      job.*kind.digest = text_at(in.at("results").at(kind.name), "/sha256");
    }
  }
  return status;
} catch (const std::exception&) {
  return Error::io("the reply is not a dexmill job. Check --server.");
}

std::string apps_to_json(const storage::Page<storage::AppRecord>& apps) {
  return with_page({}, "apps", apps);
}

std::string builds_to_json(const storage::Page<BuildStatus>& builds) {
  return with_page({}, "builds", builds);
}

std::string build_to_json(const BuildStatus& build, const storage::Page<JobStatus>& jobs) {
  return with_page(describe(build), "jobs", jobs);
}

std::string blob_to_json(const std::string& digest, uint64_t bytes) {
  return to_text({{"sha256", digest}, {"bytes", bytes}});
}

}  // namespace dexmill::api
