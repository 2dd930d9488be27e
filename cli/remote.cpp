#include "cli/remote.h"

#include "support/mapped_file.h"

namespace dexmill::cli {

Result<api::Client> connect(const api::ServerAccess& server, const std::stop_token& cancel,
                            ProgressBar& bar) {
  return api::Client::make(server, cancel, [&bar](const Error& cause, double pause_seconds) {
    bar.note(fmt::format("trying again in {:.1f} s: {}", pause_seconds, cause.message));
  });
}

Result<api::Submission> submission_of(const std::map<std::string, std::string>& fields) {
  api::Submission submission;
  for (const auto& [name, value] : fields) {
    // The message starts with the name.
    if (const Status set = api::set_field(submission, name, value); !set) {
      return Error::bad_input("--{}", set.error().message);
    }
  }
  return submission;
}

Status Uploader::upload(api::JobRequest& request) {
  return request.for_each_file(std::bind_front(&Uploader::upload_file, this));
}

Status Uploader::upload_file(api::FileRef& file) {
  std::string& digest = digests_[file.name];
  if (digest.empty()) {
    const MappedFile mapped = TRY(MappedFile::open(file.name).within(file.name));
    const std::string label = "upload " + std::filesystem::path(file.name).filename().string();
    digest =
        TRY(client_.upload(mapped.bytes(), [&](double fraction) { bar_.show(label, fraction); }));
  }
  file.sha256 = digest;
  return {};
}

Result<std::string> next_status(const api::Client& client, const std::string& path,
                                const ProgressBar& bar) {
  Result<std::string> status =
      client.wait(path, std::chrono::milliseconds(bar.visible() ? 200 : 30'000));
  if (status || status.error().kind != ErrorKind::kCancelled) return status;
  const Status cancelled = client.cancel(path);
  return Error::of(ErrorKind::kCancelled, "interrupted; {}",
                   cancelled ? "it is cancelled on the server too" : cancelled.error().message);
}

}  // namespace dexmill::cli
