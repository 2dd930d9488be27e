#include "api/client.h"
#include "api/replies.h"
#include "api/request_json.h"
#include "cli/commands.h"
#include "cli/local_files.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "support/mapped_file.h"

namespace dexmill::cli {
namespace {

using storage::JobState;

Result<api::JobStatus> job_of(Result<std::string> reply) {
  return api::job_from_json(TRY(std::move(reply)));
}

Status upload(const api::Client& client, api::FileRef& file, ProgressBar& bar) {
  const MappedFile mapped = TRY(MappedFile::open(file.name).within(file.name));
  const std::string label = "upload " + std::filesystem::path(file.name).filename().string();
  file.sha256 =
      TRY(client.upload(mapped.bytes(), [&](double fraction) { bar.show(label, fraction); }));
  return {};
}

// Gives the job once it has succeeded. Ctrl-C cancels it.
Result<storage::JobRecord> await(const api::Client& client, api::JobStatus job, ProgressBar& bar) {
  const std::chrono::milliseconds interval(bar.visible() ? 100 : 30'000);
  const std::string id = job.record.id;
  while (!is_finished(job.record.state)) {
    const bool queued = job.record.state == JobState::kQueued;
    bar.show(queued ? "queued" : job.progress.phase, job.progress.fraction);
    Result<api::JobStatus> next = job_of(client.wait(api::job_path(id), interval));
    if (!next && next.error().kind == ErrorKind::kCancelled) {
      const Status cancelled = client.cancel(api::job_path(id));
      return Error::of(
          ErrorKind::kCancelled, "interrupted; {}",
          cancelled ? fmt::format("job {} is cancelled", id) : cancelled.error().message);
    }
    job = TRY(std::move(next).within("job " + id));
  }
  if (job.record.state == JobState::kFailed) return job.record.error;
  if (job.record.state == JobState::kSucceeded) return job.record;
  return Error::io("job {} was cancelled on the server", id);
}

Result<std::string> download_text(const api::Client& client, const storage::JobRecord& job,
                                  const api::JobResultKind& kind) {
  std::string text;
  TRY(client.download(job, kind, [&text](Bytes bytes) {
    text += as_text(bytes);
    return Status();
  }));
  return text;
}

}  // namespace

Status submit(SubmitArguments arguments) {
  const Interruption interruption;
  if (arguments.app) TRY(api::check_name("--app", *arguments.app));
  if (arguments.build) TRY(api::check_name("--build", *arguments.build));
  const api::Client client = TRY(api::Client::make(arguments.server, interruption.token()));
  TRY(resolve_locally(arguments.job));
  Outputs outputs = TRY(Outputs::prepare(arguments.output));

  ProgressBar bar;
  TRY(arguments.job.for_each_file([&](api::FileRef& file) { return upload(client, file, bar); }));
  std::string target = "/v1/jobs?";
  if (arguments.app) target += "app=" + api::percent_encode(*arguments.app);
  if (arguments.build) target += "&build=" + api::percent_encode(*arguments.build);
  api::JobStatus submitted =
      TRY(job_of(client.create(target, api::request_to_json(arguments.job))));
  const storage::JobRecord job = TRY(await(client, std::move(submitted), bar));

  TRY(client.download(
      job, api::kArtifact, [&](Bytes bytes) { return outputs.artifact().append(bytes); },
      [&](double fraction) { bar.show("download", fraction); }));
  const std::string mapping = TRY(download_text(client, job, api::kMapping));
  const std::string profile =
      job.profile.empty() ? "" : TRY(download_text(client, job, api::kProfile));
  const std::string report = TRY(download_text(client, job, api::kReport));
  bar.clear();
  fmt::print("Job      {}\n", job.id);
  return outputs.commit(mapping, profile, report);
}

}  // namespace dexmill::cli
