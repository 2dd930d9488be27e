#include "api/describe.h"
#include "api/replies.h"
#include "api/request_json.h"
#include "cli/commands.h"
#include "cli/local_files.h"
#include "cli/outputs.h"
#include "cli/remote.h"
#include "cli/unoptimized_copy.h"
#include "support/mapped_file.h"

namespace dexmill::cli {
namespace {

using storage::JobState;

Result<std::string> download_text(const api::Client& client, const storage::JobRecord& job,
                                  const api::JobResultKind& kind) {
  std::string text;
  if ((job.*kind.digest).empty()) return text;
  TRY(client.download(job, kind, [&text](Bytes bytes) {
    text += as_text(bytes);
    return Status();
  }));
  return text;
}

// Gives the job once it has succeeded. Whatever a job failed of, it is not that the server is down.
Result<storage::JobRecord> await(const api::Client& client, api::JobStatus job, ProgressBar& bar) {
  const std::string id = job.record.id;
  while (!is_finished(job.record.state)) {
    const bool queued = job.record.state == JobState::kQueued;
    bar.report("job " + id, queued ? "queued" : job.progress.phase, job.progress.fraction);
    job = TRY(
        api::job_from_json(TRY(next_status(client, api::job_path(id), bar).within("job " + id))));
  }
  if (job.record.state == JobState::kSucceeded) return job.record;
  if (job.record.state != JobState::kFailed) {
    return Error::io("job {} was cancelled on the server", id);
  }
  if (job.record.error.kind == ErrorKind::kUnavailable) job.record.error.kind = ErrorKind::kIo;
  return job.record.error;
}

class Submit {
 public:
  explicit Submit(const SubmitArguments& arguments)
      : arguments_(arguments), summary_(arguments.json ? Summary::kOmit : Summary::kPrint) {}

  Status run() {
    api::Submission submission = TRY(submission_of(arguments_.fields));
    budget_ = TRY(Budget::parse(arguments_.budget, !submission.app.empty()));
    submission.request = arguments_.job;

    if (const Status remote = run_on_server(submission); !remote) {
      if (remote.error().kind != ErrorKind::kUnavailable || arguments_.fallback.empty()) {
        return remote.error();
      }
      TRY(fall_back(remote.error().message));
    }
    const std::string name = report_name(arguments_.output);
    const MappedFile report = TRY(MappedFile::open(name).within(name));
    report_ = as_text(report.bytes());
    return check_budget();
  }

  std::string to_json(const Status& status) const {
    const Result<api::json::value> report = api::parse_json(report_);
    const auto if_written = [&](const std::string& name) {
      return api::text_or_null(report ? name : "");
    };
    return api::to_text(
        api::json::object{{"job", api::text_or_null(job_id_)},
                          {"fallback", api::text_or_null(fell_back_ ? arguments_.fallback : "")},
                          {"output", if_written(arguments_.output)},
                          {"mapping", if_written(mapping_name(arguments_.output))},
                          {"report", report ? *report : api::json::value()},
                          {"error", api::text_or_null(status ? "" : status.error().message)}});
  }

 private:
  Status run_on_server(api::Submission& submission) {
    const Interruption interruption;
    ProgressBar bar;
    const api::Client client = TRY(connect(arguments_.server, interruption.token(), bar));
    TRY(resolve_locally(submission.request));
    Outputs outputs = TRY(Outputs::prepare(arguments_.output, summary_));
    TRY(budget_.fetch_base(client, submission.app, submission.build, submission.labels.variant));
    TRY(Uploader(client, bar).upload(submission.request));

    std::string target = "/v1/jobs?";
    for (const auto& [name, value] : arguments_.fields) {
      target += fmt::format("{}={}&", name, api::percent_encode(value));
    }
    api::JobStatus accepted = TRY(api::job_from_json(TRY(client.create(
        target, api::request_to_json(submission.request), arguments_.idempotency_key))));
    job_id_ = accepted.record.id;
    const storage::JobRecord job = TRY(await(client, std::move(accepted), bar));

    TRY(client.download(
        job, api::kArtifact, [&](Bytes bytes) { return outputs.artifact().append(bytes); },
        [&](double fraction) { bar.show("download", fraction); }));
    const std::string mapping = TRY(download_text(client, job, api::kMapping));
    const std::string profile = TRY(download_text(client, job, api::kProfile));
    const std::string report = TRY(download_text(client, job, api::kReport));
    bar.clear();
    if (summary_ == Summary::kPrint) fmt::print("Job      {}\n", job.id);
    return outputs.commit(mapping, profile, report);
  }

  Status fall_back(const std::string& reason) {
    fell_back_ = true;
    if (arguments_.fallback == "local") {
      fmt::print(stderr, "dexmill: warning: optimizing here instead: {}\n", reason);
      return optimize({.job = arguments_.job, .output = arguments_.output, .summary = summary_});
    }
    const Interruption interruption;
    api::JobRequest request = arguments_.job;
    const api::ResolvedJob job = TRY(resolve_locally(request));
    Outputs outputs = TRY(Outputs::prepare(arguments_.output, summary_));
    return copy_unoptimized(job, reason, outputs);
  }

  Status check_budget() const {
    if (budget_.empty()) return {};
    if (fell_back_ && arguments_.fallback == "copy") {
      return Error::of(ErrorKind::kOverBudget,
                       "an unoptimized copy cannot pass a --budget. Run this again when the server "
                       "is back, or use --fallback local.");
    }
    return budget_.check(report_);
  }

  const SubmitArguments& arguments_;
  const Summary summary_;
  Budget budget_;
  std::string job_id_;  // Once the server has taken it.
  bool fell_back_ = false;
  std::string report_;  // Once the outputs are written.
};

}  // namespace

Status submit(const SubmitArguments& arguments) {
  Submit command(arguments);
  Status status = command.run();
  if (arguments.json) fmt::print("{}", command.to_json(status));
  return status;
}

}  // namespace dexmill::cli
