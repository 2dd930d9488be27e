#include "api/batch.h"

#include <algorithm>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <set>

#include "api/describe.h"
#include "api/request_json.h"

namespace dexmill::api {
namespace {

json::object to_json(const Submission& job) {
  json::object out;
  if (!job.request.input.sha256.empty()) {
    out = json::parse(request_to_json(job.request)).as_object();
  }
  const storage::Labels& labels = job.labels;
  for (const auto& [name, text] : {std::pair("app", job.app),
                                   {"build", job.build},
                                   {"commit", labels.commit},
                                   {"branch", labels.branch},
                                   {"variant", labels.variant}}) {
    if (!text.empty()) out[name] = text;
  }
  if (job.deadline_seconds > 0) out["deadline"] = job.deadline_seconds;
  return out;
}

Status read_field(Submission& job, const json::key_value_pair& member) {
  const json::value& value = member.value();
  if (value.is_null()) return {};
  if (value.is_string()) return set_field(job, member.key(), std::string(value.get_string()));
  if (value.is_number()) return set_field(job, member.key(), json::serialize(value));
  return Error::bad_input("{}: expected text or a number, not {:.100}",
                          std::string_view(member.key()), json::serialize(value));
}

Result<Submission> read_submission(const json::value& value) {
  const std::vector<std::string> keys = {"app",      "build", "commit",  "branch",      "variant",
                                         "deadline", "input", "options", "config_files"};
  Submission job;
  json::object request;
  for (const json::key_value_pair& member : *TRY(object_with(value, keys))) {
    if (std::ranges::count(kSubmissionFields, std::string_view(member.key())) != 0) {
      TRY(read_field(job, member));
    } else {
      request[member.key()] = member.value();
    }
  }
  if (job.app.empty()) return Error::bad_input("\"app\" is missing");
  if (!request.empty()) TRY(add_from_json(job.request, json::serialize(request)));
  return job;
}

Result<std::vector<Submission>> read_submissions(const json::value& list) {
  if (!list.is_array()) return Error::bad_input("\"jobs\" is not a list");
  std::vector<Submission> jobs;
  std::set<std::string> apps;
  for (const json::value& item : list.get_array()) {
    jobs.push_back(TRY(read_submission(item).within(fmt::format("jobs[{}]", jobs.size()))));
    if (!apps.insert(jobs.back().app).second) {
      return Error::bad_input("app \"{}\" is in the batch twice. Give it once.", jobs.back().app);
    }
  }
  return jobs;
}

json::object summarize(const BatchStatus& batch) {
  std::array<size_t, kJobStateNames.size()> in_state{};
  uint64_t finished_at = batch.record.created_at;
  for (const JobStatus& job : batch.jobs) {
    ++in_state[size_t(job.record.state)];
    finished_at = std::max(finished_at, job.record.finished_at);
  }
  json::object counts;
  for (size_t state = 0; state < in_state.size(); ++state) {
    counts[kJobStateNames[state]] = in_state[state];
  }
  counts["refused"] = batch.record.refused.size();
  return {{"id", batch.record.id},
          {"state", batch.is_finished() ? "finished" : "running"},
          {"created_at", time_or_null(batch.record.created_at)},
          {"finished_at", time_or_null(batch.is_finished() ? finished_at : 0)},
          {"counts", counts}};
}

}  // namespace

std::string batch_request_to_json(const BatchRequest& request) {
  json::object out =
      to_json({.build = request.build, .deadline_seconds = request.deadline_seconds});
  if (request.all_apps) {
    out["all_apps"] = true;
  } else {
    json::array& jobs = out["jobs"].emplace_array();
    for (const Submission& job : request.jobs) jobs.push_back(to_json(job));
  }
  return to_text(out);
}

Result<BatchRequest> batch_request_from_json(std::string_view text) {
  const json::value document = TRY(parse_json(text));
  BatchRequest request;
  Submission defaults;
  for (const json::key_value_pair& member :
       *TRY(object_with(document, {"jobs", "all_apps", "build", "deadline"}))) {
    if (member.key() == "jobs") {
      request.jobs = TRY(read_submissions(member.value()));
    } else if (member.key() != "all_apps") {
      TRY(read_field(defaults, member));
    } else if (member.value().is_bool()) {
      request.all_apps = member.value().get_bool();
    } else {
      return Error::bad_input("\"all_apps\" is not true or false");
    }
  }
  if (request.all_apps != request.jobs.empty()) {
    return Error::bad_input("give either \"jobs\", with at least one, or \"all_apps\": true");
  }
  request.build = defaults.build;
  request.deadline_seconds = defaults.deadline_seconds;
  return request;
}

bool BatchStatus::is_finished() const {
  return std::ranges::all_of(
      jobs, [](const JobStatus& job) { return storage::is_finished(job.record.state); });
}

std::string batch_to_json(const BatchStatus& batch) {
  json::object out = summarize(batch);
  json::array jobs, refused;
  for (const JobStatus& job : batch.jobs) jobs.push_back(describe(job));
  for (const storage::RefusedApp& app : batch.record.refused) {
    refused.push_back(json::object{{"app", app.app}, {"error", describe(to_problem(app.error))}});
  }
  out["jobs"] = std::move(jobs);
  out["refused"] = std::move(refused);
  return to_text(out);
}

Result<BatchStatus> batch_from_json(std::string_view text) try {
  const json::value in = json::parse(text);
  BatchStatus batch{{.id = std::string(in.at("id").as_string())}};
  for (const json::value& job : in.at("jobs").as_array()) batch.jobs.push_back(read_job(job));
  for (const json::value& app : in.at("refused").as_array()) {
    batch.record.refused.push_back(
        {std::string(app.at("app").as_string()), read_error(app.at("error"))});
  }
  return batch;
} catch (const std::exception&) {
  return Error::io("the reply is not a dexmill batch. Check --server.");
}

std::string batches_to_json(const storage::Page<BatchStatus>& batches) {
  return with_page({}, "batches", batches, summarize);
}

}  // namespace dexmill::api
