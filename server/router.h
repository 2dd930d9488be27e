// Finds the route of a request, checks the caller's role, and takes the URL apart.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "server/access.h"
#include "server/http.h"
#include "support/result.h"

namespace dexmill::server {

// All text is percent-decoded.
struct Call {
  const Request& request;
  Caller caller;  // A route shows only what is this team's. All else is "not found".
  std::vector<std::string> captures;              // What each {name} of the path matched.
  std::map<std::string, std::string> parameters;  // Those that the route declares.
  std::vector<std::pair<std::string, std::string>> other_parameters;

  // Empty if it is absent.
  std::string parameter(const std::string& name) const;
};

struct Route {
  std::string method;        // GET serves HEAD too.
  std::string path;          // Such as /v1/jobs/{id}.
  Role role = Role::kAdmin;  // The least that may call it.
  std::function<Result<Action>(const Call&)> handle;
  std::vector<std::string> parameters;
  bool takes_other_parameters = false;  // Otherwise they are refused.
};

Result<Action> dispatch(const std::vector<Route>& routes, const Gate& gate, Exchange& exchange);

}  // namespace dexmill::server
