// The driver: one job, from its input file to its results.
#include "scheduler/engine.h"

#include <new>

#include "formats/package/min_sdk.h"
#include "passes/values/program_code.h"
#include "scheduler/selection.h"
#include "scheduler/stages/stages.h"
#include "scheduler/table_limits.h"
#include "scheduler/timeline.h"

namespace dexmill::scheduler {
namespace {

Status read(JobState& job) {
  api::Report& report = job.report;
  job.file = TRY(MappedFile::open(job.spec.input.path));
  job.package = TRY(package::Package::open(job.file.bytes(), job.parallel_for, report.warnings));
  job.file.release_pages();
  job.graph.step("parse");
  job.program = TRY(dex::read_program(job.package.code(), job.parallel_for, report.warnings));
  job.graph.step("list work");
  job.profile = profile::read_baseline_profile(job.package, job.program, report.warnings);
  job.work = make_work_list(job.program);

  report.input_kind = package::name_of(job.package.kind());
  report.min_sdk =
      package::choose_min_sdk(job.package, job.program, job.spec.options.min_sdk, report.warnings);
  if (const std::optional<api::InputFile>& levels = job.spec.options.api_versions) {
    const MappedFile file = TRY(MappedFile::open(levels->path).within(levels->name));
    job.api_levels =
        TRY(library::ApiLevels::parse(as_text(file.bytes()), report.min_sdk).within(levels->name));
  }
  report.package_bytes.before = job.file.bytes().size();
  report.methods.total = job.work.methods.size();
  for (const dex::DexInput& input : job.package.code())
    report.dex_bytes.before += input.bytes.size();
  return {};
}

// Lists those of `input` too, by the numbers that they had there.
void count_rewritten(JobState& job,
                     std::span<const std::pair<dex::MethodId, const dex::Code*>> input) {
  const passes::values::ProgramCode code(job.program);
  job.report.methods.rewritten =
      std::ranges::count_if(code.methods(), [](const passes::PlannedMethod& each) {
        return each.input->file == nullptr && !each.method->is_outline;
      });
  if (input.empty()) return;
  IdVector<dex::MethodId, const dex::Code*> output(job.program.symbols.method_count());
  for (const passes::PlannedMethod& each : code.methods())
    output[each.method->input_id()] = each.method->code;
  for (size_t number = 0; number < input.size(); ++number) {
    const auto& [id, before] = input[number];
    if (output[id] != before)
      job.result.rewritten.push_back({number, job.program.symbols.spell(id)});
  }
}

Result<JobResult> run_job(const JobSpec& spec, Dispatcher& dispatcher, storage::Cache* cache) {
  Timeline timeline;
  JobGraph graph(dispatcher, spec.cancel, spec.weight, spec.options.trace ? &timeline : nullptr);
  std::vector<std::string> warnings;
  const JobSetup setup = TRY(set_up_job(spec.options, warnings));
  JobState job{spec, setup, cache, graph};
  api::Report& report = job.report;
  job.phases.begin(Phase::kRead);
  report.warnings = std::move(warnings);
  TRY(read(job).within(spec.input.name));
  TRY(select_methods(spec, job.program.symbols, graph, job.work, report));
  std::vector<std::pair<dex::MethodId, const dex::Code*>> input;
  if (spec.probe.list_rewritten) {
    for (const MethodTask& task : job.work.methods) input.emplace_back(task.method->id, task.input);
  }
  TRY(run_stages(job));
  count_rewritten(job, input);
  if (!spec.probe.only_asks()) TRY(write_output(job));
  job.phases.finish();
  if (spec.options.trace) report.trace = timeline.finish();

  report.methods.left_alone = report.methods.total - report.methods.optimized -
                              report.methods.passed_through - report.methods.unreachable;
  job.result.passes = setup.pass_names;
  return std::move(job.result);
}

}  // namespace

struct Engine::State {
  Dispatcher dispatcher;
  storage::Cache* cache;
};

Engine::Engine(unsigned threads, storage::Cache* cache, std::function<void()> prepare_thread)
    : state_(new State{Dispatcher(threads, std::move(prepare_thread)), cache}) {}
Engine::~Engine() = default;

Result<JobResult> Engine::run(const JobSpec& job) try {
  return run_within_limits(job, [this](const JobSpec& attempt) {
    return run_job(attempt, state_->dispatcher, state_->cache);
  });
} catch (const Cancelled&) {
  return Error::of(ErrorKind::kCancelled, "{}: the job was cancelled", job.input.name);
} catch (const std::bad_alloc&) {
  return Error::of(ErrorKind::kInternal, "{}: there is not enough memory for this job",
                   job.input.name);
} catch (const std::exception& fault) {
  return Error::of(ErrorKind::kInternal, "{}: a fault in dexmill, which should be reported: {}",
                   job.input.name, fault.what());
}

}  // namespace dexmill::scheduler
