#include "api/client.h"

#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>

#include "api/replies.h"
#include "api/request_json.h"
#include "storage/digest.h"

namespace dexmill::api {
namespace {

namespace urls = boost::urls;

Result<std::string> body_of(const HttpCall& call) {
  HttpReply reply = TRY(perform(call));
  if (reply.status / 100 == 2) return std::move(reply.body);
  return to_error(problem_from_json(reply.status, reply.body));
}

}  // namespace

Result<Client> Client::make(const std::string& url, std::stop_token cancel) {
  const std::string with_scheme = url.find("://") == std::string::npos ? "http://" + url : url;
  const auto parsed = urls::parse_absolute_uri(with_scheme);
  if (!parsed || parsed->scheme_id() != urls::scheme::http || parsed->encoded_host().empty() ||
      parsed->has_query() || (parsed->has_port() && parsed->port_number() == 0)) {
    return Error::bad_input("--server \"{}\" is not a URL like http://127.0.0.1:8080", url);
  }
  Client client;
  client.common_.host = parsed->host();
  client.common_.port = parsed->has_port() ? parsed->port_number() : 80;
  client.common_.target = std::string(parsed->encoded_path());
  if (client.common_.target.ends_with('/')) client.common_.target.pop_back();
  client.common_.cancel = std::move(cancel);
  return client;
}

HttpCall Client::prepare(std::string method, const std::string& target) const {
  HttpCall call = common_;
  call.method = std::move(method);
  call.target += target;
  return call;
}

Result<std::string> Client::upload(Bytes bytes, OnProgress on_progress) const {
  std::string digest = storage::digest_of(bytes);
  HttpCall call = prepare("HEAD", "/v1/blobs/" + digest);
  if (TRY(perform(call)).status == 200) return digest;
  call.method = "PUT";
  call.body = bytes;
  call.on_progress = std::move(on_progress);
  TRY(body_of(call));
  return digest;
}

Result<JobStatus> Client::submit(const std::string& app, const std::string& build,
                                 const JobRequest& request) const {
  HttpCall call = prepare("POST", "/v1/jobs?");
  if (!app.empty()) call.target += "app=" + urls::encode(app, urls::unreserved_chars);
  if (!build.empty()) call.target += "&build=" + urls::encode(build, urls::unreserved_chars);
  const std::string body = request_to_json(request);
  call.headers["Content-Type"] = "application/json";
  call.body = as_bytes(body);
  call.cancel = {};
  return job_from_json(TRY(body_of(call)));
}

Result<JobStatus> Client::wait(const std::string& id, std::chrono::milliseconds limit) const {
  HttpCall call = prepare("GET", fmt::format("{}?wait={}", job_path(id), limit.count() / 1000.0));
  call.patience += std::chrono::ceil<std::chrono::seconds>(limit);
  return job_from_json(TRY(body_of(call)));
}

Status Client::cancel(const std::string& id) const {
  HttpCall call = prepare("DELETE", job_path(id));
  call.cancel = {};
  call.patience = std::chrono::seconds(5);  // Someone has just pressed Ctrl-C.
  TRY(body_of(call));
  return {};
}

Status Client::download(const storage::JobRecord& job, const JobResultKind& kind,
                        const std::function<Status(Bytes)>& sink, OnProgress on_progress) const {
  storage::Digester digester;
  HttpCall call = prepare("GET", result_path(job.id, kind));
  call.sink = [&](Bytes bytes) {
    digester.add(bytes);
    return sink(bytes);
  };
  call.on_progress = std::move(on_progress);
  TRY(body_of(call));
  if (digester.finish() == job.*kind.digest) return {};
  return Error::io("the {} of job {} arrived damaged. Check the server's disk.", kind.name, job.id);
}

}  // namespace dexmill::api
