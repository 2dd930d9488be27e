#include "cli/commands.h"
#include "cli/local_files.h"
#include "scheduler/engine.h"

namespace dexmill::cli {
namespace {

Status print_answer(api::ResolvedJob job, scheduler::Probe probe) {
  scheduler::Engine engine(0, nullptr);
  const scheduler::JobResult result = TRY(engine.run({.input = std::move(job.input),
                                                      .options = std::move(job.options),
                                                      .probe = std::move(probe)}));
  fmt::print("{}", result.explanation);
  for (const std::string& warning : result.report.warnings) {
    fmt::print(stderr, "dexmill: warning: {}\n", warning);
  }
  return {};
}

}  // namespace

Status explain(ExplainArguments arguments) {
  api::ResolvedJob job = TRY(resolve_locally(arguments.job));
  if (arguments.pattern.empty()) return Error::bad_input("METHOD is empty.");
  if (job.options.preset == api::Preset::kNone) {
    return Error::bad_input("--preset none changes no method, so there is nothing to explain.");
  }
  return print_answer(std::move(job), {.explain = std::move(arguments.pattern)});
}

Status why(ExplainArguments arguments) {
  api::ResolvedJob job = TRY(resolve_locally(arguments.job));
  if (arguments.pattern.empty()) return Error::bad_input("SYMBOL is empty.");
  if (!job.options.closed_world) {
    return Error::bad_input(
        "everything stays in an open world. Give --r8-outputs, or --closed-world and --keep.");
  }
  return print_answer(std::move(job), {.why = std::move(arguments.pattern)});
}

}  // namespace dexmill::cli
