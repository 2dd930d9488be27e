// What a job's options come to, once checked and with their files read.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "api/job_options.h"
#include "formats/library/library.h"
#include "passes/facts/fact_options.h"
#include "passes/inlining/inline_limits.h"
#include "passes/pipeline.h"
#include "support/mapped_file.h"

namespace dexmill::scheduler {

struct JobSetup {
  std::vector<std::string> pass_names;  // Each once, in the order in which they first run.
  passes::Pipeline pipeline;
  passes::FactOptions facts;
  passes::InlinerOptions inliner;
  std::vector<api::InputFile> config_profiles;  // The profiles that the configuration names.
  std::vector<MappedFile> library_files;
  library::Library library;
};

Result<JobSetup> set_up_job(const api::JobOptions& options, std::vector<std::string>& warnings);

}  // namespace dexmill::scheduler
