// Jobs, their results, and the blobs that they read.
#include "api/replies.h"
#include "api/request_json.h"
#include "server/routes.h"
#include "storage/digest.h"
#include "support/mapped_file.h"
#include "support/number.h"

namespace dexmill::server {
namespace {

using scheduler::JobService;
using scheduler::Submission;
using storage::BlobStore;
using storage::JobState;

constexpr size_t kMaxJsonBytes = 1 << 20;
constexpr double kMaxWaitSeconds = 3600;

struct Body {
  TemporaryFile file;
  uint64_t size = 0;
  std::string digest;
};

// Streams the request's body to disk, and then calls `finish`.
Result<Action> receive_body(BlobStore& blobs, std::function<Result<Response>(Body&)> finish) {
  const auto body = std::make_shared<Body>(Body{TRY(blobs.create())});
  const auto digester = std::make_shared<storage::Digester>();
  return Action(Upload{.write =
                           [=](Bytes bytes) {
                             digester->add(bytes);
                             body->size += bytes.size();
                             return body->file.append(bytes);
                           },
                       .finish =
                           [=, finish = std::move(finish)] {
                             body->digest = digester->finish();
                             return finish(*body);
                           }});
}

Result<Action> put_blob(BlobStore& blobs, const Call& call) {
  const std::string digest = TRY(storage::parse_digest(call.captures[0]));
  return receive_body(blobs, [&blobs, digest](Body& body) -> Result<Response> {
    if (body.digest != digest) {
      return Error::bad_input(
          "the {} bytes that came have the SHA-256 {}, not {}. Send the file unchanged, as curl -T "
          "does.",
          body.size, body.digest, digest);
    }
    const bool known = blobs.fetch(digest).ok();
    TRY(blobs.add(std::move(body.file), digest));
    return json_response(api::blob_to_json(digest, body.size), known ? 200 : 201);
  });
}

Result<Action> blob_response(BlobStore& blobs, const std::string& digest, std::string_view type) {
  std::filesystem::path file = TRY(blobs.fetch(digest));
  return Action(Response{
      .headers = {{"Content-Type", std::string(type)}, {"ETag", fmt::format("\"{}\"", digest)}},
      .file = std::move(file)});
}

Result<std::string> name_parameter(const Call& call, const std::string& name) {
  if (call.parameters.contains(name)) TRY(api::check_name(name, call.parameter(name)));
  return call.parameter(name);
}

// Everything but the body, checked, so that a mistake is refused before a long upload.
Result<Submission> submission_of(const Call& call) {
  Submission submission;
  for (const auto& [name, value] : call.other_parameters) {
    TRY(api::add_query_option(submission.request, name, value, {"app", "build"}));
  }
  TRY(api::resolve(submission.request,
                   [](const api::FileRef&) { return std::filesystem::path(); }));
  submission.app = TRY(name_parameter(call, "app"));
  submission.build = TRY(name_parameter(call, "build"));
  if (submission.app.empty() && !submission.build.empty()) {
    return Error::bad_input("build is given without app. Give both, or neither.");
  }
  if (const std::string* key = call.request.header("idempotency-key")) {
    TRY(api::check_name("Idempotency-Key", *key));
    submission.idempotency_key = *key;
  }
  return submission;
}

// Content-Type cannot tell JSON from a package, since curl calls both a form. No package starts
// with a brace.
Status add_body(Body& body, BlobStore& blobs, api::JobRequest& request) {
  if (body.size == 0) {
    return Error::bad_input("the body is empty. Send the package, with curl --data-binary @FILE.");
  }
  const MappedFile file = TRY(MappedFile::open(body.file.path()));
  std::string_view text = as_text(file.bytes());
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  const size_t first = text.find_first_not_of(" \t\r\n");
  if (first == std::string_view::npos || text[first] != '{') {
    request.input = {"the uploaded package", body.digest};
    return blobs.add(std::move(body.file), body.digest);
  }
  if (text.size() > kMaxJsonBytes) {
    return Error::of(ErrorKind::kTooLarge, "the JSON exceeds {} bytes. Upload files as blobs.",
                     kMaxJsonBytes);
  }
  return api::add_from_json(request, text);
}

Result<Action> post_job(JobService& service, BlobStore& blobs, const Call& call) {
  if (const std::string* type = call.request.header("content-type");
      type != nullptr && type->starts_with("multipart/")) {
    return Action(problem_response(
        {415, "forms are not read. Send the package as the body, with curl --data-binary @FILE."}));
  }
  Submission submission = TRY(submission_of(call));
  TRY(service.check_room(submission.idempotency_key));
  return receive_body(blobs,
                      [&service, &blobs,
                       submission = std::move(submission)](Body& body) mutable -> Result<Response> {
                        TRY(add_body(body, blobs, submission.request));
                        const api::JobStatus job = TRY(service.submit(submission));
                        Response response = json_response(api::job_to_json(job), 202);
                        response.headers["Location"] = api::job_path(job.record.id);
                        return response;
                      });
}

Result<Action> get_job(JobService& service, const Call& call) {
  const std::string& id = call.captures[0];
  const auto describe = [&service, id]() -> Result<Response> {
    return json_response(api::job_to_json(TRY(service.status(id))));
  };
  if (!call.parameters.contains("wait")) return Action(TRY(describe()));
  const double seconds =
      TRY(parse_number(call.parameter("wait"), 0.0, kMaxWaitSeconds).within("wait"));
  return Action(Wait{
      std::chrono::duration<double>(seconds),
      [&service, id](std::function<void()> wake) { return service.watch(id, std::move(wake)); },
      describe});
}

Result<Action> get_result(const JobService& service, BlobStore& blobs, const Call& call,
                          const api::JobResultKind& kind) {
  const storage::JobRecord job = TRY(service.status(call.captures[0])).record;
  if (job.state == JobState::kSucceeded) {
    if ((job.*kind.digest).empty()) {
      return Error::of(ErrorKind::kNotFound,
                       "job {} has no {}, as its package had none and it was given no ART profile",
                       job.id, kind.name);
    }
    return blob_response(blobs, job.*kind.digest, kind.content_type);
  }
  const std::string why = job.state == JobState::kFailed ? "it failed: " + job.error.message
                          : job.state == JobState::kCancelled
                              ? "it was cancelled. Submit it again."
                              : fmt::format("it is {}. Wait with GET {}?wait=60",
                                            api::name_of(job.state), api::job_path(job.id));
  return Error::of(ErrorKind::kConflict, "job {} has no {}, as {}", job.id, kind.name, why);
}

}  // namespace

void add_job_routes(std::vector<Route>& routes, JobService& service, BlobStore& blobs) {
  routes.push_back({.method = "POST",
                    .path = "/v1/jobs",
                    .role = Role::kSubmit,
                    .handle = std::bind_front(post_job, std::ref(service), std::ref(blobs)),
                    .parameters = {"app", "build"},
                    .takes_other_parameters = true});
  routes.push_back(
      {"GET", "/v1/jobs/{id}", Role::kRead, std::bind_front(get_job, std::ref(service)), {"wait"}});
  routes.push_back(
      {"DELETE", "/v1/jobs/{id}", Role::kSubmit, [&](const Call& call) -> Result<Action> {
         const api::JobStatus job = TRY(service.cancel(call.captures[0]));
         return Action(json_response(api::job_to_json(job)));
       }});
  for (const api::JobResultKind& kind : api::kJobResults) {
    routes.push_back({"GET", api::result_path("{id}", kind), Role::kRead,
                      [&](const Call& call) { return get_result(service, blobs, call, kind); }});
  }
  routes.push_back(
      {"PUT", "/v1/blobs/{sha256}", Role::kSubmit, std::bind_front(put_blob, std::ref(blobs))});
  routes.push_back(
      {"HEAD", "/v1/blobs/{sha256}", Role::kSubmit, [&](const Call& call) -> Result<Action> {
         const std::string digest = TRY(storage::parse_digest(call.captures[0]));
         return blob_response(blobs, digest, api::kArtifact.content_type);
       }});
}

}  // namespace dexmill::server
