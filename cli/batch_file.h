// The list of apps that `dexmill batch` reads: a table with a header, as docs/ci.md describes it.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include "api/submission.h"
#include "support/result.h"

namespace dexmill::cli {

struct BatchRow {
  size_t line = 0;
  api::Submission job;  // Neither the options of its request nor their files have been checked.
};

// Paths in `bytes` are relative to `folder`. An error gives the line.
Result<std::vector<BatchRow>> parse_batch_file(std::string_view bytes,
                                               const std::filesystem::path& folder);

}  // namespace dexmill::cli
