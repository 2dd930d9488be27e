#include "api/batch.h"

#include <algorithm>

#include "cli/batch_file.h"
#include "cli/batch_results.h"
#include "cli/commands.h"
#include "cli/local_files.h"
#include "cli/remote.h"
#include "support/mapped_file.h"

namespace dexmill::cli {
namespace {

using storage::JobRecord;

bool has_options(const api::JobRequest& request) {
  return !request.texts.empty() || !request.files.empty() || !request.r8_outputs.empty();
}

// A row's own value replaces the command line's, unless the option is a list.
void add_common_options(api::JobRequest& request, const api::JobRequest& common) {
  for (const api::OptionSpec& option : api::job_option_table()) {
    const std::string name(option.name);
    if (!option.repeats && (request.texts.contains(name) || request.files.contains(name))) continue;
    const auto prepend = [&name](const auto& from, auto& to) {
      const auto values = from.find(name);
      if (values == from.end()) return;
      to[name].insert(to[name].begin(), values->second.begin(), values->second.end());
    };
    prepend(common.texts, request.texts);
    prepend(common.files, request.files);
  }
  if (request.r8_outputs.empty()) request.r8_outputs = common.r8_outputs;
}

Status upload_row(api::JobRequest& request, const api::JobRequest& common, Uploader& uploader) {
  if (request.input.name.empty()) {
    if (!has_options(request)) return {};
    return Error::bad_input(
        "without an input, the app's latest is repeated with the options that it had. Give an "
        "input, or no options.");
  }
  add_common_options(request, common);
  TRY(resolve_locally(request));
  return uploader.upload(request);
}

JobRecord refusal(std::string app, Error error) {
  return {.app = std::move(app), .state = storage::JobState::kFailed, .error = std::move(error)};
}

// A row that is at fault goes to `results`, and does not stop the others.
Status add_rows(const BatchArguments& arguments, Uploader& uploader, api::BatchRequest& request,
                BatchResults& results) {
  const std::string& name = arguments.file;
  const MappedFile file = TRY(MappedFile::open(name).within(name));
  const std::filesystem::path folder = std::filesystem::path(name).parent_path();
  for (BatchRow& row : TRY(parse_batch_file(as_text(file.bytes()), folder).within(name))) {
    const Status uploaded = upload_row(row.job.request, arguments.options, uploader);
    if (uploaded) {
      request.jobs.push_back(std::move(row.job));
      continue;
    }
    const Error& error = uploaded.error();
    if (error.kind != ErrorKind::kBadInput && error.kind != ErrorKind::kTooLarge) return error;
    results.jobs.push_back(
        refusal(row.job.app, Error::bad_input("line {}: {}", row.line, error.message)));
  }
  return {};
}

Result<api::BatchStatus> await(const api::Client& client, api::BatchStatus batch,
                               ProgressBar& bar) {
  const std::string subject = "batch " + batch.record.id;
  while (!batch.is_finished()) {
    const size_t finished = std::ranges::count_if(
        batch.jobs, [](const api::JobStatus& job) { return is_finished(job.record.state); });
    bar.report(subject, fmt::format("{} of {} apps", finished, batch.jobs.size()),
               static_cast<double>(finished) / batch.jobs.size());
    batch = TRY(api::batch_from_json(
        TRY(next_status(client, api::batch_path(batch.record.id), bar).within(subject))));
  }
  return batch;
}

Status run_batch(const BatchArguments& arguments, BatchResults& results) {
  if (arguments.file.empty() != arguments.all_apps) {
    return Error::bad_input("give either a FILE that lists the apps, or --all-apps.");
  }
  if (arguments.all_apps && has_options(arguments.options)) {
    return Error::bad_input("--all-apps repeats each app with the options that it had. Give none.");
  }
  const api::Submission common = TRY(submission_of(arguments.fields));
  const Interruption interruption;
  ProgressBar bar;
  const api::Client client = TRY(connect(arguments.server, interruption.token(), bar));

  api::BatchRequest request{.all_apps = arguments.all_apps,
                            .build = common.build,
                            .deadline_seconds = common.deadline_seconds};
  if (!arguments.all_apps) {
    Uploader uploader(client, bar);
    TRY(add_rows(arguments, uploader, request, results));
    if (request.jobs.empty()) return {};
  }
  api::BatchStatus batch = TRY(api::batch_from_json(TRY(client.create(
      "/v1/batches", api::batch_request_to_json(request), arguments.idempotency_key))));
  results.id = batch.record.id;
  if (batch.jobs.empty() && batch.record.refused.empty()) {
    return Error::bad_input(
        "no app of this team has a stored input. Check the token, or first submit with --app.");
  }
  batch = TRY(await(client, std::move(batch), bar));
  for (api::JobStatus& job : batch.jobs) results.jobs.push_back(std::move(job.record));
  for (const storage::RefusedApp& app : batch.record.refused) {
    results.jobs.push_back(refusal(app.app, app.error));
  }
  return {};
}

}  // namespace

Status batch(const BatchArguments& arguments) {
  BatchResults results;
  Status status = run_batch(arguments, results);
  std::ranges::sort(results.jobs, {}, &JobRecord::app);
  if (status && !arguments.json) fmt::print("{}", results.to_table());
  if (const size_t failed = results.jobs.size() - results.succeeded(); status && failed > 0) {
    status = Error::io("{} of {} apps did not succeed", failed, results.jobs.size());
  }
  if (arguments.json) fmt::print("{}", results.to_json(status ? "" : status.error().message));
  std::fflush(stdout);
  return status;
}

}  // namespace dexmill::cli
