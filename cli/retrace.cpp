#include "formats/mapping/retrace.h"

#include <fstream>
#include <iostream>
#include <sstream>

#include "api/history_client.h"
#include "cli/commands.h"
#include "support/mapped_file.h"

namespace dexmill::cli {
namespace {

bool is_piped(const std::string& name) { return name.empty() || name == "-"; }

// By a stream, since a trace often comes through a pipe.
Result<std::string> read_trace(const std::string& name) {
  std::ifstream named(name, std::ios::binary);
  if (!is_piped(name) && (!named || std::filesystem::is_directory(name))) {
    return Error::bad_input("{}: this is not a file that can be read", name);
  }
  std::ostringstream trace;
  trace << (is_piped(name) ? std::cin.rdbuf() : named.rdbuf());
  return std::move(trace).str();
}

Result<std::string> retrace_here(const RetraceArguments& arguments) {
  if (arguments.mapping.empty()) {
    return Error::bad_input("give a MAPPING file, or --app and --build for one on a server.");
  }
  const MappedFile file = TRY(MappedFile::open(arguments.mapping).within(arguments.mapping));
  const mapping::Mapping mapping =
      TRY(mapping::Mapping::read(as_text(file.bytes())).within(arguments.mapping));
  return mapping::retrace(mapping, TRY(read_trace(arguments.trace)))
      .within(is_piped(arguments.trace) ? "standard input" : arguments.trace);
}

// There is no MAPPING then, so the first argument is the trace.
Result<std::string> retrace_on_server(const RetraceArguments& arguments) {
  if (!arguments.trace.empty()) {
    return Error::bad_input("with --app the mapping is the server's. Give only the TRACE.");
  }
  TRY(api::check_name("--app", *arguments.app));
  TRY(api::check_name("--build", *arguments.build));
  const api::Client client = TRY(api::Client::make(arguments.server, {}));
  return api::HistoryClient(client, *arguments.app)
      .retrace(*arguments.build, arguments.job, TRY(read_trace(arguments.mapping)));
}

}  // namespace

Status retrace(const RetraceArguments& arguments) {
  std::cout << TRY(arguments.app ? retrace_on_server(arguments) : retrace_here(arguments));
  return {};
}

}  // namespace dexmill::cli
