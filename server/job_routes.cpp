// Jobs and their results.
#include "api/replies.h"
#include "api/request_json.h"
#include "server/blob_transfer.h"
#include "server/parameters.h"
#include "server/routes.h"
#include "server/submission_replies.h"
#include "support/mapped_file.h"

namespace dexmill::server {
namespace {

using scheduler::JobService;
using scheduler::Origin;
using storage::JobState;

constexpr size_t kMaxJsonBytes = 1 << 20;
constexpr std::chrono::seconds kEventInterval(15);  // Each change wakes a stream sooner.

struct Jobs {
  JobService& service;
  const storage::JobStore& journal;
  storage::BlobStore& blobs;
};

std::vector<std::string> submission_fields() {
  return {api::kSubmissionFields.begin(), api::kSubmissionFields.end()};
}

// Everything but the body, checked, so that a mistake is refused before a long upload.
Result<api::Submission> submission_of(const Call& call) {
  api::Submission submission;
  for (const auto& [name, value] : call.other_parameters) {
    TRY(api::add_query_option(submission.request, name, value, submission_fields()));
  }
  TRY(api::resolve(submission.request,
                   [](const api::FileRef&) { return std::filesystem::path(); }));
  for (const auto& [name, value] : call.parameters) TRY(api::set_field(submission, name, value));
  if (submission.app.empty() && !submission.build.empty()) {
    return Error::bad_input("build is given without app. Give both, or neither.");
  }
  return submission;
}

// Content-Type cannot tell JSON from a package, since curl calls both a form. No package starts
// with a brace.
Status add_body(const Jobs& jobs, const std::string& team, Body& body, api::JobRequest& request) {
  if (body.size == 0) {
    return Error::bad_input("the body is empty. Send the package, with curl --data-binary @FILE.");
  }
  const MappedFile file = TRY(MappedFile::open(body.file.path()));
  std::string_view text = as_text(file.bytes());
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || text[first] != '{') {
    request.input = {"the uploaded package", body.digest};
    return jobs.blobs.add(team, storage::Shelf::kPackages, std::move(body.file), body.digest);
  }
  if (text.size() > kMaxJsonBytes) {
    return Error::of(ErrorKind::kTooLarge, "the JSON exceeds {} bytes. Upload files as blobs.",
                     kMaxJsonBytes);
  }
  return api::add_from_json(request, text);
}

Result<Response> refusal(const Jobs& jobs, const Origin& origin, const Error& error) {
  if (error.kind != ErrorKind::kBusy) return error;
  return busy_response(error, jobs.service.retry_after(origin.team, 1));
}

Result<Action> post_job(const Jobs& jobs, const Call& call) {
  if (const std::string* type = call.request.header("content-type");
      type != nullptr && type->starts_with("multipart/")) {
    return Action(problem_response(
        {415, "forms are not read. Send the package as the body, with curl --data-binary @FILE."}));
  }
  api::Submission submission = TRY(submission_of(call));
  const Origin origin = TRY(origin_of(call));
  if (const Status room = jobs.service.check_room(origin, submission.priority); !room) {
    return Action(TRY(refusal(jobs, origin, room.error())));
  }
  return receive_body(
      jobs.blobs, [jobs, origin, submission](Body& body) mutable -> Result<Response> {
        TRY(add_body(jobs, origin.team, body, submission.request));
        const Result<api::JobStatus> job = jobs.service.submit(origin, submission);
        if (!job) return refusal(jobs, origin, job.error());
        return accepted_response(api::job_to_json(*job), api::job_path(job->record.id));
      });
}

Result<Response> list_recent(const Jobs& jobs, const std::string& team,
                             const storage::PageRequest& page) {
  storage::Page<storage::JobRecord> records = TRY(jobs.journal.jobs(team, page));
  storage::Page<api::JobStatus> list{.next_cursor = records.next_cursor};
  for (storage::JobRecord& record : records.items) {
    list.items.push_back(jobs.service.status_of(std::move(record)));
  }
  return json_response(api::jobs_to_json(list));
}

Result<Response> list_live(const Jobs& jobs, const std::string& team,
                           const storage::PageRequest& page) {
  return json_response(api::jobs_to_json(jobs.service.live_jobs(team, page)));
}

Result<Action> get_jobs(const Jobs& jobs, const Call& call) {
  const storage::PageRequest page = TRY(page_of(call));
  const std::string live = call.parameters.contains("live") ? call.parameter("live") : "false";
  if (!live.empty() && live != "true" && live != "false") {
    return Error::bad_input("live: \"{}\" is not true or false", live);
  }
  return Action(Slow{
      std::bind_front(live == "false" ? list_recent : list_live, jobs, call.caller.team, page)});
}

StartWatch watch_of(const Jobs& jobs, const Call& call, JobService::Wake when) {
  return [jobs, team = call.caller.team, id = call.captures[0], when](std::function<void()> wake) {
    return jobs.service.watch(team, id, when, std::move(wake));
  };
}

Result<Action> get_job(const Jobs& jobs, const Call& call) {
  const auto describe = [jobs, team = call.caller.team,
                         id = call.captures[0]]() -> Result<Response> {
    return json_response(api::job_to_json(TRY(jobs.service.status(team, id))));
  };
  const auto wait = TRY(wait_of(call));
  if (!wait) return Action(TRY(describe()));
  return Action(Wait{*wait, watch_of(jobs, call, JobService::Wake::kAtEnd), describe});
}

Result<Action> get_events(const Jobs& jobs, const Call& call) {
  TRY(jobs.service.status(call.caller.team, call.captures[0]));
  const auto next = [jobs, team = call.caller.team, id = call.captures[0],
                     told = std::make_shared<std::string>()]() -> Result<Stream::Piece> {
    const api::JobStatus job = TRY(jobs.service.status(team, id));
    const std::string line = api::job_to_json_line(job);
    if (std::exchange(*told, line) == line) return Stream::Piece{};
    const bool done = is_finished(job.record.state);
    return Stream::Piece{server_sent_event(done ? "done" : "progress", line), done};
  };
  return Action(Stream{kEventInterval, watch_of(jobs, call, JobService::Wake::kEveryChange), next});
}

Result<Action> delete_job(const Jobs& jobs, const Call& call) {
  const api::JobStatus job = TRY(jobs.service.cancel(call.caller.team, call.captures[0]));
  return Action(json_response(api::job_to_json(job)));
}

Error no_result_yet(const storage::JobRecord& job, const api::JobResultKind& kind) {
  const std::string why = job.state == JobState::kFailed ? "it failed: " + job.error.message
                          : job.state == JobState::kCancelled
                              ? "it was cancelled. Submit it again."
                              : fmt::format("it is {}. Wait with GET {}?wait=60",
                                            api::name_of(job.state), api::job_path(job.id));
  return Error::of(ErrorKind::kConflict, "job {} has no {}, as {}", job.id, kind.name, why);
}

Result<Action> get_result(const Jobs& jobs, const api::JobResultKind& kind, const Call& call) {
  const storage::JobRecord job =
      TRY(jobs.service.status(call.caller.team, call.captures[0])).record;
  if (job.state != JobState::kSucceeded) return no_result_yet(job, kind);
  const std::string& digest = job.*kind.digest;
  if (digest.empty()) {
    return Error::of(ErrorKind::kNotFound,
                     "job {} has no {}, as its package had none and it was given no ART profile",
                     job.id, kind.name);
  }
  const Result<std::filesystem::path> blob = jobs.blobs.fetch(job.team, digest);
  if (blob) return Action(blob_response(*blob, digest, kind.content_type));
  if (blob.error().kind != ErrorKind::kNotFound) return blob.error();
  return Error::of(ErrorKind::kNotFound,
                   "the server no longer keeps the {} of job {}. Submit the build again.",
                   kind.name, job.id);
}

}  // namespace

void add_job_routes(std::vector<Route>& routes, JobService& service,
                    const storage::JobStore& journal, storage::BlobStore& blobs) {
  const Jobs jobs{service, journal, blobs};
  const auto with_jobs = [&](auto handle) { return std::bind_front(handle, jobs); };
  routes.push_back({.method = "POST",
                    .path = "/v1/jobs",
                    .role = Role::kSubmit,
                    .handle = with_jobs(post_job),
                    .parameters = submission_fields(),
                    .takes_other_parameters = true});
  routes.push_back(
      {"GET", "/v1/jobs", Role::kRead, with_jobs(get_jobs), {"live", "limit", "cursor"}});
  routes.push_back({"GET", "/v1/jobs/{id}", Role::kRead, with_jobs(get_job), {"wait"}});
  routes.push_back({"DELETE", "/v1/jobs/{id}", Role::kSubmit, with_jobs(delete_job)});
  routes.push_back({"GET", "/v1/jobs/{id}/events", Role::kRead, with_jobs(get_events)});
  for (const api::JobResultKind& kind : api::kJobResults) {
    routes.push_back({"GET", api::result_path("{id}", kind), Role::kRead,
                      std::bind_front(get_result, jobs, kind)});
  }
}

}  // namespace dexmill::server
