// A job's input files, on the machine where the command was typed.
#pragma once

#include "api/job_request.h"
#include "support/result.h"

namespace dexmill::cli {

// Checks the options and that every file can be read. Adds to `request` the files that its config
// names, looked for beside the config and then in the working directory, and those that its rules
// include.
Result<api::ResolvedJob> resolve_locally(api::JobRequest& request);

}  // namespace dexmill::cli
