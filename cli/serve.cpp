#include <fmt/format.h>
#include <malloc.h>
#include <sys/resource.h>

#include <algorithm>
#include <future>

#include "cli/commands.h"
#include "cli/machine.h"
#include "cli/terminal.h"
#include "scheduler/service/child_process.h"
#include "scheduler/service/nightly.h"
#include "server/priority.h"
#include "server/server.h"
#include "storage/data_folder.h"

namespace dexmill::cli {
namespace {

// Not fmt::print, which throws if nobody reads the stream any more.
void print_line(std::FILE* stream, const std::string& line) {
  std::fputs((line + '\n').c_str(), stream);
  std::fflush(stream);
}

// A full queue means a thousand clients that wait, and the usual soft limit is 1,024 files.
void allow_many_connections() {
  rlimit files{};
  if (getrlimit(RLIMIT_NOFILE, &files) != 0) return;
  files.rlim_cur = files.rlim_max;
  setrlimit(RLIMIT_NOFILE, &files);
}

Result<scheduler::QueueLimits> queue_limits(const ServeArguments& arguments) {
  constexpr uint64_t kLeastBytes = 256 << 20;
  constexpr uint64_t kServerBytes = 192 << 20;  // Databases, the cache's buffers, connections.
  const uint64_t memory = arguments.memory != 0 ? arguments.memory : usable_memory() / 4 * 3;
  if (memory < kLeastBytes) {
    return Error::bad_input("--memory is {} MiB. Give at least {}M.", memory >> 20,
                            kLeastBytes >> 20);
  }
  scheduler::QueueLimits limits{.memory = memory - kServerBytes,
                                .teams_share_cache = arguments.share_cache};
  limits.running = arguments.jobs != 0
                       ? arguments.jobs
                       : std::max(limits.running, std::thread::hardware_concurrency() / 2);
  limits.queued = arguments.queue.value_or(limits.queued);
  limits.queued_per_team = arguments.team_queue.value_or(limits.queued_per_team);
  limits.hourly_per_team = arguments.team_jobs_per_hour.value_or(limits.hourly_per_team);
  if (arguments.job_timeout_seconds) {
    limits.run_time = std::chrono::seconds(*arguments.job_timeout_seconds);
  }
  return limits;
}

Result<server::Chores> chores(const ServeArguments& arguments) {
  server::Chores chores;
  scheduler::RetentionPolicy& retention = chores.retention;
  retention.package_bytes = arguments.package_bytes.value_or(retention.package_bytes);
  if (arguments.package_days) retention.package_age = std::chrono::days(*arguments.package_days);
  if (arguments.history_days) retention.history_age = std::chrono::days(*arguments.history_days);
  if (arguments.nightly) {
    chores.nightly_start =
        TRY(scheduler::parse_time_of_day(*arguments.nightly).within("--nightly"));
  }
  return chores;
}

Result<server::ServerOptions> server_options(const ServeArguments& arguments) {
  server::ServerOptions options{.address = TRY(server::parse_listen_address(arguments.listen))};
  if (!arguments.tls_certificate.empty()) {
    options.tls = {arguments.tls_certificate, arguments.tls_key};
  }
  options.plain_http = arguments.plain_http;
  options.log = server::Log::to_standard_error();
  options.queue = TRY(queue_limits(arguments));
  options.chores = TRY(chores(arguments));
  return options;
}

// Requests are answered all through the drain, so that those who wait get their results.
void run_until_drained(server::Server& server, const std::stop_token& interrupted,
                       std::chrono::seconds grace, const server::Log& log) {
  constexpr std::chrono::seconds kTimeToFetchResults(2);
  std::promise<void> signalled;
  const std::stop_callback on_signal(interrupted, [&] { signalled.set_value(); });
  const std::jthread network([&](const std::stop_token& stop) { server.run(stop); });
  signalled.get_future().wait();

  const scheduler::Load load = server.service().load();
  log.write("draining", {{"running", load.running}, {"queued", load.queued}});
  server.service().drain(grace);
  if (server.service().load().running < load.running)
    std::this_thread::sleep_for(kTimeToFetchResults);
}

}  // namespace

Status serve(const ServeArguments& arguments) {
  const Interruption interruption;
  std::signal(SIGPIPE, SIG_IGN);
  allow_many_connections();

  const server::ServerOptions options = TRY(server_options(arguments));
  const std::unique_ptr<storage::DataFolder> data =
      TRY(storage::DataFolder::open(arguments.data, arguments.cache_bytes));
  if (const std::string& reason = data->cache().read_only_reason(); !reason.empty()) {
    options.log.write("warning", {{"message", reason}});
  }
  const auto tokens = storage::open_file_token_store(arguments.data);
  scheduler::Engine engine(arguments.threads, &data->cache(), server::give_way_to_requests);
  const auto run_job = [&](const scheduler::JobSpec& job) {
    Result<scheduler::JobResult> result = engine.run(job);
    data->cache().save();
    malloc_trim(0);  // Admission counts the job's memory as free from here on.
    return result;
  };
  // Not the program's path, where an upgrade may have put another version.
  const scheduler::JobService::Parts parts{
      .jobs = data->jobs(),
      .blobs = data->blobs(),
      .run = run_job,
      .child_command = {"/proc/self/exe", kIsolatedJobCommand, "--threads",
                        std::to_string(arguments.threads)}};
  const std::unique_ptr<server::Server> server =
      TRY(server::Server::start(options, parts, data->history(), *tokens));
  print_line(stdout, "dexmill listening on " + server->address().url());
  run_until_drained(*server, interruption.token(), std::chrono::seconds(arguments.drain_seconds),
                    options.log);
  return {};
}

Status run_isolated_job(unsigned threads) {
  scheduler::Engine engine(
      threads, nullptr, server::give_way_to_requests);  // The cache may be what killed the server.
  return scheduler::serve_parent([&](const scheduler::JobSpec& job) { return engine.run(job); });
}

}  // namespace dexmill::cli
