#include "api/submission.h"

#include <algorithm>

#include "api/job_status.h"
#include "api/request_json.h"
#include "storage/digest.h"
#include "support/check.h"
#include "support/number.h"

namespace dexmill::api {
namespace {

constexpr double kMaxDeadlineSeconds = 7 * 24 * 3600;

std::string& text_field(Submission& submission, std::string_view name) {
  if (name == "app") return submission.app;
  if (name == "build") return submission.build;
  if (name == "commit") return submission.labels.commit;
  if (name == "branch") return submission.labels.branch;
  DEXMILL_CHECK(name == "variant");
  return submission.labels.variant;
}

}  // namespace

Status set_field(Submission& submission, std::string_view name, const std::string& value) {
  if (name == "priority") {
    const auto* found = std::ranges::find(kPriorityNames, value);
    if (found == kPriorityNames.end()) {
      return Error::bad_input("priority: \"{}\" is not interactive or batch", value);
    }
    submission.priority = storage::Priority(found - kPriorityNames.begin());
  } else if (name == "deadline") {
    submission.deadline_seconds =
        TRY(parse_number(value, 0.001, kMaxDeadlineSeconds).within("deadline, in seconds"));
  } else {
    TRY(check_name(name, value));
    text_field(submission, name) = value;
  }
  return {};
}

std::string fingerprint_of(Submission submission) {
  submission.request.forget_names();
  const storage::Labels& labels = submission.labels;
  return storage::digest_of(as_bytes(
      fmt::format("{}\n{}\n{}\n{}\n{}\n{}\n{}\n{}", submission.app, submission.build, labels.commit,
                  labels.branch, labels.variant, name_of(submission.priority),
                  submission.deadline_seconds, request_to_json(submission.request))));
}

}  // namespace dexmill::api
