#include "api/client.h"

#include <algorithm>
#include <boost/url/encode.hpp>
#include <boost/url/parse.hpp>
#include <boost/url/rfc/unreserved_chars.hpp>
#include <condition_variable>
#include <ctime>
#include <mutex>
#include <optional>
#include <random>

#include "api/replies.h"
#include "storage/digest.h"
#include "support/number.h"
#include "support/temporary_file.h"

namespace dexmill::api {
namespace {

namespace urls = boost::urls;
using Seconds = std::chrono::duration<double>;
using Clock = std::chrono::steady_clock;

constexpr Seconds kFirstPause(0.2);
constexpr Seconds kLongestPause(10);

// 502 and 504 are a proxy's word that the server is down.
bool is_passing(unsigned status) { return status == 429 || (status >= 502 && status <= 504); }

Error error_of(const HttpReply& reply) {
  const bool is_ours = reply.header("Content-Type").starts_with("application/problem+json");
  if (is_passing(reply.status) && (!is_ours || reply.body.empty())) {
    return Error::of(reply.status == 429 ? ErrorKind::kBusy : ErrorKind::kUnavailable,
                     "the server, or a proxy before it, answers {} {}. Try again later.",
                     reply.status, title_of({reply.status}));
  }
  return to_error(problem_from_json(reply.status, reply.body));
}

Result<std::string> successful_body(HttpReply reply) {
  if (reply.status / 100 != 2) return error_of(reply);
  return std::move(reply.body);
}

// The header holds seconds or a date.
Seconds retry_after(const HttpReply& reply) {
  const std::string text(reply.header("Retry-After"));
  if (const Result<double> seconds = parse_number(text, 0.0, 1e9)) return Seconds(*seconds);
  std::tm date{};
  if (strptime(text.c_str(), "%a, %d %b %Y %T GMT", &date) == nullptr) return {};
  return Seconds(std::difftime(timegm(&date), std::time(nullptr)));
}

// Keeps the clients that one outage has hit from coming back together.
Seconds jittered(Seconds pause) {
  std::random_device entropy;
  return pause * std::uniform_real_distribution(0.5, 1.0)(entropy);
}

Status sleep(Seconds pause, const std::stop_token& cancel) {
  std::mutex mutex;
  std::unique_lock lock(mutex);
  std::condition_variable_any().wait_for(lock, cancel, pause, [] { return false; });
  if (cancel.stop_requested()) return Error::of(ErrorKind::kCancelled, "interrupted");
  return {};
}

// A secret store or `$(cat FILE)` often leaves a line end.
Result<std::string_view> trimmed_token(std::string_view token) {
  constexpr std::string_view kBlanks = " \t\r\n";
  token.remove_prefix(std::min(token.find_first_not_of(kBlanks), token.size()));
  token = token.substr(0, token.find_last_not_of(kBlanks) + 1);
  if (std::ranges::all_of(token, [](char c) { return c > ' ' && c <= '~'; })) return token;
  return Error::bad_input(
      "the token holds a space or a special character. Give it as `dexmill token create` printed "
      "it.");
}

}  // namespace

std::string percent_encode(std::string_view text) {
  return urls::encode(text, urls::unreserved_chars);
}

Result<Client> Client::make(const ServerAccess& server, std::stop_token cancel, OnRetry on_retry) {
  const bool has_scheme = server.url.find("://") != std::string::npos;
  const std::string url = has_scheme ? server.url : "http://" + server.url;
  const auto parsed = urls::parse_absolute_uri(url);
  const bool tls = parsed && parsed->scheme_id() == urls::scheme::https;
  if (!parsed || (!tls && parsed->scheme_id() != urls::scheme::http) ||
      parsed->encoded_host().empty() || parsed->has_query() ||
      (parsed->has_port() && parsed->port_number() == 0)) {
    return Error::bad_input("--server \"{}\" is not a URL like http://127.0.0.1:8080", server.url);
  }
  Client client;
  HttpCall& common = client.common_;
  common.host = parsed->host();
  common.port = parsed->has_port() ? parsed->port_number() : tls ? 443 : 80;
  common.target = std::string(parsed->encoded_path());
  if (common.target.ends_with('/')) common.target.pop_back();
  common.cancel = std::move(cancel);
  common.tls = tls;
  common.ca_file = server.ca_file;
  if (const std::string_view token = TRY(trimmed_token(server.token)); !token.empty()) {
    if (!has_scheme) {
      return Error::bad_input(
          "--server \"{}\" does not say whether the token may travel unencrypted. Start it with "
          "https:// or http://.",
          server.url);
    }
    common.headers["Authorization"] = fmt::format("Bearer {}", token);
  }
  client.retry_limit_ = Seconds(server.retry_seconds);
  client.on_retry_ = std::move(on_retry);
  return client;
}

HttpCall Client::prepare(std::string method, const std::string& target) const {
  HttpCall call = common_;
  call.method = std::move(method);
  call.target += target;
  return call;
}

Result<HttpReply> Client::with_retries(const std::function<Result<HttpReply>()>& attempt) const {
  std::optional<Clock::time_point> first_failure;
  for (Seconds backoff = kFirstPause;; backoff = std::min(2 * backoff, kLongestPause)) {
    Result<HttpReply> reply = attempt();
    if (reply ? !is_passing(reply->status) : reply.error().kind != ErrorKind::kUnavailable) {
      return reply;
    }
    const Error cause = reply ? error_of(*reply) : reply.error();
    if (!first_failure) first_failure = Clock::now();
    const Seconds left = retry_limit_ - (Clock::now() - *first_failure);
    const Seconds asked = std::max(reply ? retry_after(*reply) : Seconds(), Seconds());
    if (left <= asked) return cause;
    const Seconds pause = std::min(asked + jittered(backoff), left);
    if (on_retry_) on_retry_(cause, pause.count());
    TRY(sleep(pause, common_.cancel));
  }
}

Result<std::string> Client::body_of(const HttpCall& call) const {
  return successful_body(TRY(with_retries([&] { return perform(call); })));
}

Result<std::string> Client::call(const std::string& method, const std::string& target,
                                 std::string_view body) const {
  HttpCall call = prepare(method, target);
  call.body = as_bytes(body);
  return body_of(call);
}

Result<std::string> Client::create(const std::string& target, std::string_view json,
                                   const std::string& idempotency_key) const {
  if (!idempotency_key.empty()) TRY(check_name("the idempotency key", idempotency_key));
  HttpCall call = prepare("POST", target);
  call.headers["Content-Type"] = "application/json";
  call.headers["Idempotency-Key"] =
      idempotency_key.empty() ? random_name() + random_name() : idempotency_key;
  call.body = as_bytes(json);
  call.cancel = {};
  return body_of(call);
}

Result<std::string> Client::wait(const std::string& path, std::chrono::milliseconds limit) const {
  HttpCall call = prepare("GET", fmt::format("{}?wait={}", path, Seconds(limit).count()));
  call.patience += std::chrono::ceil<std::chrono::seconds>(limit);
  return body_of(call);
}

Status Client::cancel(const std::string& path) const {
  HttpCall call = prepare("DELETE", path);
  call.cancel = {};
  call.patience = std::chrono::seconds(5);  // Someone has just pressed Ctrl-C.
  TRY(successful_body(TRY(perform(call))));
  return {};
}

Result<std::string> Client::upload(Bytes bytes, OnProgress on_progress) const {
  std::string digest = storage::digest_of(bytes);
  HttpCall call = prepare("HEAD", "/v1/blobs/" + digest);
  if (TRY(with_retries([&] { return perform(call); })).status == 200) return digest;
  call.method = "PUT";
  call.body = bytes;
  call.on_progress = std::move(on_progress);
  TRY(body_of(call));
  return digest;
}

Status Client::download(const storage::JobRecord& job, const JobResultKind& kind,
                        const std::function<Status(Bytes)>& sink, OnProgress on_progress) const {
  storage::Digester digester;
  uint64_t delivered = 0;
  uint64_t to_skip = 0;  // A result never changes, so a new attempt starts with the same bytes.
  HttpCall call = prepare("GET", result_path(job.id, kind));
  call.sink = [&](Bytes bytes) {
    const uint64_t skipped = std::min<uint64_t>(to_skip, bytes.size());
    to_skip -= skipped;
    bytes = bytes.subspan(skipped);
    delivered += bytes.size();
    digester.add(bytes);
    return sink(bytes);
  };
  call.on_progress = std::move(on_progress);
  TRY(successful_body(TRY(with_retries([&] {
    to_skip = delivered;
    return perform(call);
  }))));
  if (digester.finish() == job.*kind.digest) return {};
  return Error::io("the {} of job {} arrived damaged. Check the server's disk.", kind.name, job.id);
}

}  // namespace dexmill::api
