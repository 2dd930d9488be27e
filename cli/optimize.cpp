#include "api/report_json.h"
#include "cli/commands.h"
#include "cli/local_files.h"
#include "cli/outputs.h"
#include "cli/terminal.h"
#include "scheduler/engine.h"
#include "storage/cache.h"

namespace dexmill::cli {

Status optimize(OptimizeArguments arguments) {
  const Interruption interruption;
  api::ResolvedJob job = TRY(resolve_locally(arguments.job));
  Outputs outputs = TRY(Outputs::prepare(arguments.output, arguments.summary));
  std::unique_ptr<storage::Cache> cache;
  if (!arguments.cache.empty())
    cache = TRY(storage::Cache::open(arguments.cache, arguments.cache_bytes));

  scheduler::Engine engine(arguments.threads, cache.get());
  ProgressBar bar;
  scheduler::JobSpec spec{.input = std::move(job.input),
                          .options = std::move(job.options),
                          .artifact = outputs.artifact().path(),
                          .cancel = interruption.token()};
  if (bar.visible()) {
    spec.on_progress = [&bar](const scheduler::Progress& progress) {
      bar.show(progress.phase, progress.fraction);
    };
  }
  const scheduler::JobResult result = TRY(engine.run(spec));
  bar.clear();
  if (spec.cancel.stop_requested()) return Error::of(ErrorKind::kCancelled, "interrupted");
  return outputs.commit(result.mapping, result.profile, api::report_to_json(result.report));
}

}  // namespace dexmill::cli
