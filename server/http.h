// What routes know of HTTP. Beast stays in http_server.cpp.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>

#include "api/problem.h"
#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::server {

struct Request {
  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;  // Names in lower case.

  // Null if it is absent.
  const std::string* header(const std::string& name) const {
    const auto found = headers.find(name);
    return found == headers.end() ? nullptr : &found->second;
  }
};

struct Response {
  unsigned status = 200;
  std::map<std::string, std::string> headers;  // Control characters in a value are not sent.
  std::string body;
  std::filesystem::path file;  // If set, the body is this file.
};

Response json_response(std::string json, unsigned status = 200);
Response problem_response(const api::Problem& problem);

// The value of Content-Disposition for a download. `file_name` may hold anything.
std::string attachment_header(std::string_view file_name);

// "Give me the request's body, then ask for the response."
struct Upload {
  std::function<Status(Bytes)> write;
  std::function<Result<Response>()> finish;
};

// For a body that is small enough to hold in memory.
Upload receive_text(size_t max_bytes, std::function<Result<Response>(std::string)> finish);

// Runs on the network thread. `wake` may be called on any thread while the handle is held.
using StartWatch = std::function<std::shared_ptr<const void>(std::function<void()> wake)>;

// "Ask for the response when I wake you, or after `limit`." No thread is held meanwhile.
struct Wait {
  std::chrono::duration<double> limit{};
  StartWatch watch;
  std::function<Result<Response>()> finish;
};

// "Send these server-sent events. Ask for more at once, and then whenever I wake you or `interval`
// is over." No thread is held meanwhile. An error ends the stream.
struct Stream {
  struct Piece {
    std::string text;  // Whole events, or nothing.
    bool last = false;
  };
  std::chrono::duration<double> interval{};
  StartWatch watch;  // May be empty.
  std::function<Result<Piece>()> next;
};

// `data` may have several lines.
std::string server_sent_event(std::string_view name, std::string_view data);

// "This GET takes a while, so answer it where it does not hold up the quick ones."
struct Slow {
  std::function<Result<Response>()> finish;
};

// Every function of these but `watch` runs on a worker thread, where it may wait for the disk.
using Action = std::variant<Response, Upload, Wait, Stream, Slow>;

// A request and what became of it, for the log and the metrics. Text is empty until it is known.
struct Exchange {
  Request request;
  std::string peer;
  std::string route;  // The pattern of its path.
  std::string team;
  std::string token_id;
  unsigned status = 0;
  std::string server_error;  // The body of a 5xx reply.
  double seconds = 0;        // From the request's headers to the reply's end.
  bool waited = false;       // Most of that time was a long poll or a stream.
};

}  // namespace dexmill::server
