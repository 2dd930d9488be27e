#include "server/http.h"

#include "api/replies.h"

namespace dexmill::server {

Response json_response(std::string json, unsigned status) {
  return {status, {{"Content-Type", "application/json"}}, std::move(json)};
}

Response problem_response(const api::Problem& problem) {
  Response response{problem.status,
                    {{"Content-Type", "application/problem+json"}},
                    api::problem_to_json(problem)};
  if (problem.status == 429) response.headers["Retry-After"] = "5";
  return response;
}

}  // namespace dexmill::server
