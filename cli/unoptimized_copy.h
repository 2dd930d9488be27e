#pragma once

#include <string>

#include "api/job_request.h"
#include "cli/outputs.h"
#include "support/result.h"

namespace dexmill::cli {

// `--fallback copy`: OUT is the input byte for byte, with the input's mapping, and a report that
// says so and gives `reason`.
Status copy_unoptimized(const api::ResolvedJob& job, const std::string& reason, Outputs& outputs);

}  // namespace dexmill::cli
