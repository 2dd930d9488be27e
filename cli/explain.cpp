#include "cli/commands.h"
#include "cli/local_files.h"
#include "scheduler/engine.h"

namespace dexmill::cli {

Status explain(ExplainArguments arguments) {
  api::ResolvedJob job = TRY(resolve_locally(arguments.job));
  if (arguments.method.empty()) return Error::bad_input("METHOD is empty.");
  if (job.options.preset == api::Preset::kNone) {
    return Error::bad_input("--preset none changes no method, so there is nothing to explain.");
  }
  scheduler::Engine engine(0, nullptr);
  const scheduler::JobResult result = TRY(engine.run({.input = std::move(job.input),
                                                      .options = std::move(job.options),
                                                      .probe = {.explain = arguments.method}}));
  fmt::print("{}", result.explanation);
  for (const std::string& warning : result.report.warnings) {
    fmt::print(stderr, "dexmill: warning: {}\n", warning);
  }
  return {};
}

}  // namespace dexmill::cli
