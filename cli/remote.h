// What `submit` and `batch` both do with a server.
#pragma once

#include <chrono>
#include <map>
#include <stop_token>
#include <string>

#include "api/client.h"
#include "api/job_request.h"
#include "api/submission.h"
#include "cli/terminal.h"
#include "support/result.h"

namespace dexmill::cli {

// A client that says so whenever it must try again. `bar` outlives it.
Result<api::Client> connect(const api::ServerAccess& server, const std::stop_token& cancel,
                            ProgressBar& bar);

// Checks flags such as --app and --deadline, which `fields` has by name.
Result<api::Submission> submission_of(const std::map<std::string, std::string>& fields);

// Sends each file of a request that the server lacks, and fills in the digests.
class Uploader {
 public:
  Uploader(const api::Client& client, ProgressBar& bar) : client_(client), bar_(bar) {}

  Status upload(api::JobRequest& request);

 private:
  Status upload_file(api::FileRef& file);

  const api::Client& client_;
  ProgressBar& bar_;
  std::map<std::string, std::string> digests_;  // By path, since apps share their libraries.
};

// The JSON of the job or batch at `path`, once it has finished or it is time to show progress.
// Ctrl-C cancels it.
Result<std::string> next_status(const api::Client& client, const std::string& path,
                                const ProgressBar& bar);

}  // namespace dexmill::cli
