// What became of each app of a batch, for people and for scripts.
#pragma once

#include <string>
#include <vector>

#include "storage/job_record.h"

namespace dexmill::cli {

struct BatchResults {
  std::string id;  // Empty until the server has taken the batch.
  // One for each app. An app that got no job has no id, and is failed.
  std::vector<storage::JobRecord> jobs;

  size_t succeeded() const;
  std::string to_table() const;
  // `error` is the command's, or empty.
  std::string to_json(const std::string& error) const;
};

}  // namespace dexmill::cli
