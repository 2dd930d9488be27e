// What a submission of a job or a batch is answered with.
#pragma once

#include <chrono>
#include <string>

#include "server/http.h"

namespace dexmill::server {

inline Response accepted_response(std::string json, const std::string& location) {
  Response response = json_response(std::move(json), 202);
  response.headers["Location"] = location;
  return response;
}

// For a full queue or a spent quota.
inline Response busy_response(const Error& error, std::chrono::seconds retry_after) {
  Response response = problem_response(api::to_problem(error));
  response.headers["Retry-After"] = std::to_string(retry_after.count());
  return response;
}

}  // namespace dexmill::server
