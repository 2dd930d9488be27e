// A job request as JSON: the body of POST /v1/jobs, and what the journal keeps.
//   {"input": FILE, "options": {"preset": "shrink", "lib": [FILE]}, "config_files": {"a.csv":
//   FILE}}
// FILE is a digest, or {"sha256": DIGEST, "name": "for messages"}.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/job_request.h"
#include "support/result.h"

namespace dexmill::api {

// Equal requests give equal text.
std::string request_to_json(const JobRequest& request);
// Keeps the options that `request` has already, such as those of the query.
Status add_from_json(JobRequest& request, std::string_view text);

// Adds an option from a query, in which a file is its digest. `other_names` are the query's other
// parameters, for suggestions.
Status add_query_option(JobRequest& request, std::string_view name, std::string_view value,
                        std::vector<std::string> other_names);

}  // namespace dexmill::api
