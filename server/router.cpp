#include "server/router.h"

#include <fmt/format.h>

#include <algorithm>
#include <boost/url/parse.hpp>
#include <optional>

#include "support/suggest.h"

namespace dexmill::server {
namespace {

namespace urls = boost::urls;

// The captures, if `segments` fit `pattern`.
std::optional<std::vector<std::string>> match(std::string_view pattern,
                                              const std::vector<std::string>& segments) {
  std::vector<std::string> captures;
  auto segment = segments.begin();
  for (size_t start = 1; start < pattern.size(); ++segment) {
    const std::string_view expected = pattern.substr(start, pattern.find('/', start) - start);
    start += expected.size() + 1;
    if (segment == segments.end()) return std::nullopt;
    if (expected.starts_with('{')) {
      captures.push_back(*segment);
    } else if (expected != *segment) {
      return std::nullopt;
    }
  }
  if (segment != segments.end()) return std::nullopt;
  return captures;
}

Status read_query(const Route& route, const urls::url_view& url, Call& call) {
  for (const urls::param& parameter : url.params()) {
    const std::string& name = parameter.key;
    if (name.empty() && !parameter.has_value) continue;  // As after a last `&`.
    if (std::ranges::find(route.parameters, name) != route.parameters.end()) {
      if (!call.parameters.emplace(name, parameter.value).second) {
        return Error::bad_input("{} is given twice. Give it once.", name);
      }
    } else if (route.takes_other_parameters) {
      call.other_parameters.emplace_back(name, parameter.value);
    } else {
      return Error::bad_input(
          "unknown query parameter \"{}\".{} This call takes {}.", name,
          did_you_mean(name, route.parameters),
          route.parameters.empty() ? "none" : fmt::format("{}", fmt::join(route.parameters, ", ")));
    }
  }
  return {};
}

Error no_such_path(const std::vector<Route>& routes, std::string_view path) {
  std::vector<std::string> paths;
  for (const Route& route : routes) {
    if (paths.empty() || paths.back() != route.path) paths.push_back(route.path);
  }
  return Error::of(ErrorKind::kNotFound, "there is nothing at {}. The paths are {}", path,
                   fmt::join(paths, ", "));
}

Result<Action> enter(const Route& route, std::vector<std::string> captures,
                     const urls::url_view& url, const Gate& gate, Exchange& exchange) {
  exchange.route = route.path;
  const auto identity = TRY(gate.identify(exchange.request, route.role));
  if (const api::Problem* refusal = std::get_if<api::Problem>(&identity)) {
    return Action(problem_response(*refusal));
  }
  Call call{exchange.request, std::get<Caller>(identity), std::move(captures)};
  exchange.team = call.caller.team;
  exchange.token_id = call.caller.token_id;
  if (call.caller.role < route.role) {
    return Error::of(ErrorKind::kDenied,
                     "{} {} needs the role {}, and this token has {}. Ask an admin for another.",
                     route.method, route.path, name_of(route.role), name_of(call.caller.role));
  }
  TRY(read_query(route, url, call));
  return route.handle(call);
}

}  // namespace

std::string Call::parameter(const std::string& name) const {
  const auto found = parameters.find(name);
  return found == parameters.end() ? "" : found->second;
}

Result<Action> dispatch(const std::vector<Route>& routes, const Gate& gate, Exchange& exchange) {
  const Request& request = exchange.request;
  const auto url = urls::parse_origin_form(request.target);
  if (!url) {
    return Error::bad_input(
        "\"{}\" is not a valid path and query. Percent-encode special characters, as curl's "
        "--url-query does.",
        request.target);
  }
  std::vector<std::string> segments;
  for (const std::string& segment : url->segments()) {
    if (!segment.empty()) segments.push_back(segment);
  }

  std::vector<std::string> allowed;
  for (const Route& route : routes) {
    std::optional<std::vector<std::string>> captures = match(route.path, segments);
    if (!captures) continue;
    if (route.method == request.method || (route.method == "GET" && request.method == "HEAD")) {
      return enter(route, std::move(*captures), *url, gate, exchange);
    }
    allowed.push_back(route.method == "GET" ? "GET, HEAD" : route.method);
  }
  if (allowed.empty()) return no_such_path(routes, url->path());
  const std::string methods = fmt::format("{}", fmt::join(allowed, ", "));
  Response response = problem_response(
      {405, fmt::format("{} does not take {}. Use {}.", url->path(), request.method, methods)});
  response.headers["Allow"] = methods;
  return Action(std::move(response));
}

}  // namespace dexmill::server
