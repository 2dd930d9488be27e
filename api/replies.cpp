#include "api/replies.h"

#include <boost/json/parse.hpp>

#include "api/describe.h"

namespace dexmill::api {
namespace {

json::object describe_job(const JobStatus& job) { return describe(job); }

}  // namespace

std::string problem_to_json(const Problem& problem) { return to_text(describe(problem)); }

Problem problem_from_json(unsigned status, std::string_view text) try {
  return {status, std::string(json::parse(text).at("detail").as_string())};
} catch (const std::exception&) {
  return {502, fmt::format("the reply, with status {}, is not dexmill's. Check --server.", status)};
}

std::string job_to_json(const JobStatus& job) { return to_text(describe(job)); }

std::string job_to_json_line(const JobStatus& job) {
  std::string line;
  bool indenting = false;  // JSON has line breaks only between values.
  for (const char c : job_to_json(job)) {
    indenting = c == '\n' || (indenting && c == ' ');
    if (!indenting) line += c;
  }
  return line;
}

Result<JobStatus> job_from_json(std::string_view text) try {
  return read_job(json::parse(text));
} catch (const std::exception&) {
  return Error::io("the reply is not a dexmill job. Check --server.");
}

std::string jobs_to_json(const storage::Page<JobStatus>& jobs) {
  return with_page({}, "jobs", jobs, describe_job);
}

std::string blob_to_json(const std::string& digest, uint64_t bytes) {
  return to_text({{"sha256", digest}, {"bytes", bytes}});
}

}  // namespace dexmill::api
