// The dashboard's page and files. They hold no data, so they need no token.
#include "server/dashboard_files.h"
#include "server/routes.h"

namespace dexmill::server {
namespace {

// The browser then refuses all but our own files and calls, and any markup that is made of text.
constexpr const char* kPolicy =
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
    "require-trusted-types-for 'script'";

std::string content_type_of(std::string_view name) {
  if (name.ends_with(".html")) return "text/html; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "application/octet-stream";
}

Result<Action> get_file(std::string_view name) {
  const std::map<std::string_view, std::string_view> files = dashboard_files();
  const auto file = files.find(name);
  if (file == files.end()) {
    return Error::of(ErrorKind::kNotFound, "the dashboard has no file \"{}\". It is at /.", name);
  }
  return Action(Response{.headers = {{"Content-Type", content_type_of(name)},
                                     {"Content-Security-Policy", kPolicy},
                                     {"Cache-Control", "no-cache"}},
                         .body = std::string(file->second)});
}

}  // namespace

void add_dashboard_routes(std::vector<Route>& routes) {
  routes.push_back({"GET", "/", Role::kAnyone, [](const Call&) { return get_file("index.html"); }});
  routes.push_back({"GET", "/assets/{file}", Role::kAnyone,
                    [](const Call& call) { return get_file(call.captures[0]); }});
}

}  // namespace dexmill::server
