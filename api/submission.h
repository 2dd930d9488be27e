// What a user says of a job beside its files and options.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "api/job_request.h"
#include "storage/job_record.h"
#include "support/result.h"

namespace dexmill::api {

struct Submission {
  std::string app;  // May be empty. So may `build`, which is then the job's id.
  std::string build;
  storage::Labels labels;
  storage::Priority priority = storage::Priority::kInteractive;
  double deadline_seconds = 0;  // From acceptance. Zero for none.
  JobRequest request;
};

// The names, in a query and in a batch's JSON.
inline constexpr std::array<std::string_view, 7> kSubmissionFields = {
    "app", "build", "commit", "branch", "variant", "priority", "deadline"};

// Checks `value`, and sets the field of that name.
Status set_field(Submission& submission, std::string_view name, const std::string& value);

// Equal for submissions that differ at most in their files' names.
std::string fingerprint_of(Submission submission);

}  // namespace dexmill::api
