#include "server/http.h"

#include <algorithm>

#include "api/client.h"
#include "api/replies.h"

namespace dexmill::server {

Response json_response(std::string json, unsigned status) {
  return {status, {{"Content-Type", "application/json"}}, std::move(json)};
}

Response problem_response(const api::Problem& problem) {
  Response response{problem.status,
                    {{"Content-Type", "application/problem+json"}},
                    api::problem_to_json(problem)};
  if (problem.status == 401) response.headers["WWW-Authenticate"] = "Bearer realm=\"dexmill\"";
  if (problem.status == 429) response.headers["Retry-After"] = "5";
  if (problem.status == 503) response.headers["Retry-After"] = "1";
  return response;
}

std::string attachment_header(std::string_view file_name) {
  std::string name(file_name);
  std::ranges::replace_if(
      name, [](unsigned char c) { return c < ' ' || c == '/' || c == '\\'; }, '_');
  std::string plain = name;  // For clients that do not know RFC 8187.
  std::ranges::replace_if(
      plain, [](unsigned char c) { return c > '~' || c == '"' || c == '%' || c == ';'; }, '_');
  return fmt::format("attachment; filename=\"{}\"; filename*=UTF-8''{}", plain,
                     api::percent_encode(name));
}

Upload receive_text(size_t max_bytes, std::function<Result<Response>(std::string)> finish) {
  const auto text = std::make_shared<std::string>();
  const auto write = [text, max_bytes](Bytes bytes) -> Status {
    if (text->size() + bytes.size() > max_bytes) {
      return Error::of(ErrorKind::kTooLarge, "the body exceeds the limit of {} bytes.", max_bytes);
    }
    *text += as_text(bytes);
    return {};
  };
  return {write, [text, finish = std::move(finish)] { return finish(std::move(*text)); }};
}

std::string server_sent_event(std::string_view name, std::string_view data) {
  std::string event = fmt::format("event: {}\n", name);
  do {
    const std::string_view line = data.substr(0, data.find_first_of("\r\n"));
    event += fmt::format("data: {}\n", line);
    data.remove_prefix(std::min(line.size() + 1, data.size()));
  } while (!data.empty());
  return event + '\n';
}

}  // namespace dexmill::server
