// Runs the user's command on one candidate package after another.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "support/result.h"

namespace dexmill::cli {

class Trial {
 public:
  // Each `{}` in the command stands for the candidate; without one, it is the last argument. The
  // candidate is called `file_name`, in a temporary folder that lasts as long as this does.
  Trial(std::vector<std::string> command, const std::filesystem::path& file_name);
  Trial(const Trial&) = delete;
  ~Trial();

  const std::filesystem::path& candidate() const { return candidate_; }

  // Whether the command exits with 0. What it prints goes to standard error.
  Result<bool> passes();

 private:
  std::vector<std::string> command_;
  std::filesystem::path candidate_;
};

}  // namespace dexmill::cli
