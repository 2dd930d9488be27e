#include "api/describe.h"

#include <fmt/chrono.h>

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>

namespace dexmill::api {
namespace {

using storage::JobState;

std::string text_at(const json::value& value, std::string_view pointer) {
  return text_of(value.at_pointer(pointer));
}

}  // namespace

json::value text_or_null(const std::string& text) {
  return text.empty() ? json::value() : json::value(text);
}

json::value time_or_null(uint64_t milliseconds) {
  if (milliseconds == 0) return nullptr;
  const std::tm time = fmt::gmtime(static_cast<std::time_t>(milliseconds / 1000));
  return json::value(fmt::format("{:%FT%T}.{:03}Z", time, milliseconds % 1000));
}

std::string text_of(const json::value& value) {
  return value.is_null() ? "" : std::string(value.as_string());
}

void add_labels(const storage::Labels& labels, json::object& out) {
  out["commit"] = text_or_null(labels.commit);
  out["branch"] = text_or_null(labels.branch);
  out["variant"] = text_or_null(labels.variant);
}

storage::Labels read_labels(const json::value& in) {
  return {text_at(in, "/commit"), text_at(in, "/branch"), text_at(in, "/variant")};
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
                      {"priority", name_of(job.priority)},
                      {"batch", text_or_null(job.batch)},
                      {"created_at", time_or_null(job.created_at)},
                      {"started_at", time_or_null(job.started_at)},
                      {"finished_at", time_or_null(job.finished_at)},
                      {"deadline_at", time_or_null(job.deadline_at)}};
  add_labels(job.labels, out);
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

Error read_error(const json::value& problem) {
  return to_error({problem.at("status").to_number<unsigned>(), text_at(problem, "/detail")});
}

JobStatus read_job(const json::value& in) {
  JobStatus status;
  storage::JobRecord& job = status.record;
  job.id = text_at(in, "/id");
  job.app = text_at(in, "/app");
  job.build = text_at(in, "/build");
  job.labels = read_labels(in);
  const auto* state = std::ranges::find(kJobStateNames, text_at(in, "/state"));
  if (state == kJobStateNames.end()) throw std::out_of_range("state");
  job.state = static_cast<JobState>(state - kJobStateNames.begin());
  if (job.state == JobState::kRunning) {
    status.progress.phase = text_at(in, "/progress/phase");
    status.progress.fraction = in.at_pointer("/progress/fraction").to_number<double>();
  } else if (job.state == JobState::kFailed) {
    job.error = read_error(in.at("error"));
  } else if (job.state == JobState::kSucceeded) {
    for (const JobResultKind& kind : kJobResults) {
      if (kind.name == kProfile.name && !in.at("results").as_object().contains(kind.name)) continue;
      job.*kind.digest = text_at(in.at("results").at(kind.name), "/sha256");
    }
    job.metrics = json::serialize(in.at("metrics"));
  }
  return status;
}

}  // namespace dexmill::api
