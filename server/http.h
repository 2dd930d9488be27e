// What routes know of HTTP. Beast stays in http_server.cpp.
#pragma once

#include <chrono>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <string>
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
  std::map<std::string, std::string> headers;
  std::string body;
  std::filesystem::path file;  // If set, the body is this file.
};

Response json_response(std::string json, unsigned status = 200);
Response problem_response(const api::Problem& problem);

// "Give me the request's body, then ask for the response."
struct Upload {
  std::function<Status(Bytes)> write;
  std::function<Result<Response>()> finish;
};

// "Ask for the response when I wake you, or after `limit`." No thread is held meanwhile.
struct Wait {
  std::chrono::duration<double> limit{};
  // Runs on the network thread. `wake` may be called on any thread while the handle is held.
  std::function<std::shared_ptr<const void>(std::function<void()> wake)> watch;
  std::function<Result<Response>()> finish;
};

using Action = std::variant<Response, Upload, Wait>;

// This, `write` and `finish` run on worker threads, where they may wait for the disk.
using Handler = std::function<Result<Action>(const Request&)>;

}  // namespace dexmill::server
