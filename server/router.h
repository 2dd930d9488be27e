// Finds the route of a request, and takes its URL apart.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/http.h"
#include "support/result.h"

namespace dexmill::server {

// All text is percent-decoded.
struct Call {
  const Request& request;
  std::vector<std::string> captures;              // What each {name} of the path matched.
  std::map<std::string, std::string> parameters;  // Those that the route declares.
  std::vector<std::pair<std::string, std::string>> other_parameters;

  // Empty if it is absent.
  std::string parameter(const std::string& name) const;
};

struct Route {
  std::string method;  // GET serves HEAD too.
  std::string path;    // Such as /v1/jobs/{id}.
  std::function<Result<Action>(const Call&)> handle;
  std::vector<std::string> parameters;
  bool takes_other_parameters = false;  // Otherwise they are refused.
};

Result<Action> dispatch(const std::vector<Route>& routes, const Request& request);

}  // namespace dexmill::server
