// The subcommands. main.cpp parses their arguments and turns an error into an exit status.
#pragma once

#include <string>

#include "api/job_request.h"
#include "support/result.h"

namespace dexmill::cli {

struct OptimizeArguments {
  api::JobRequest job;
  std::string output;
  std::string cache;     // Empty for none.
  unsigned threads = 0;  // Zero for one on each core.
};
Status optimize(OptimizeArguments arguments);

Status list_passes();

}  // namespace dexmill::cli
