#include <fmt/format.h>
#include <sys/resource.h>

#include <algorithm>

#include "cli/commands.h"
#include "cli/terminal.h"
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

}  // namespace

Status serve(const ServeArguments& arguments) {
  const Interruption interruption;
  std::signal(SIGPIPE, SIG_IGN);
  allow_many_connections();

  server::ServerOptions options{.address = TRY(server::parse_listen_address(arguments.listen))};
  if (!arguments.tls_certificate.empty()) {
    options.tls = {arguments.tls_certificate, arguments.tls_key};
  }
  options.plain_http = arguments.plain_http;
  options.log = server::Log::to_standard_error();
  options.queue.running = arguments.jobs != 0 ? arguments.jobs
                                              : std::max(options.queue.running,
                                                         std::thread::hardware_concurrency() / 2);
  const std::unique_ptr<storage::DataFolder> data = TRY(storage::DataFolder::open(arguments.data));
  if (const std::string& reason = data->cache().read_only_reason(); !reason.empty()) {
    options.log.write("warning", {{"message", reason}});
  }
  const auto tokens = storage::open_file_token_store(arguments.data);
  scheduler::Engine engine(arguments.threads, &data->cache());
  const auto run_job = [&](const scheduler::JobSpec& job) {
    Result<scheduler::JobResult> result = engine.run(job);
    data->cache().save();
    return result;
  };
  const std::unique_ptr<server::Server> server =
      TRY(server::Server::start(options, {data->jobs(), data->blobs(), run_job}, *tokens));
  print_line(stdout, "dexmill listening on " + server->address().url());
  server->run(interruption.token());
  return {};
}

}  // namespace dexmill::cli
