// /openapi.json. Paths, parameters and roles come from the routes, and a job's options from their
// table. The rest is in openapi_source.json, where a schema may also be written as:
//   "Job"                                           that entry of "schemas"
//   [SCHEMA]                                        a list
//   {"map": SCHEMA}                                 an object with any keys
//   {"fields": {"id": SCHEMA, "error?": SCHEMA}}    an object, in which `?` marks what may be
//   absent
//   {"extends": "Labels", "fields": ...}            the same, with that entry's fields too
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "server/router.h"
#include "support/result.h"

namespace dexmill::server {

// Fails if the source lacks a route or one of its parameters, or has a route too many.
Result<std::string> openapi_document(const std::vector<Route>& routes);

// openapi_source.json, which the build puts into the binary.
std::map<std::string_view, std::string_view> openapi_files();

}  // namespace dexmill::server
