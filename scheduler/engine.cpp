// The driver: one job, from its input file to its results.
#include "scheduler/engine.h"

#include <new>
#include <optional>

#include "formats/package/min_sdk.h"
#include "formats/package/package.h"
#include "formats/profile/baseline_profile.h"
#include "scheduler/cache/class_summaries.h"
#include "scheduler/job_setup.h"
#include "scheduler/optimization.h"
#include "scheduler/selection.h"
#include "scheduler/table_limits.h"

namespace dexmill::scheduler {
namespace {

// Nothing is renamed and every line keeps its meaning, so there is nothing to map.
constexpr std::string_view kEmptyMapping =
    "# compiler: dexmill\n"
    "# {\"id\":\"com.android.tools.r8.mapping\",\"version\":\"2.2\"}\n";

class Job {
 public:
  Job(const JobSpec& spec, Dispatcher& dispatcher, storage::Cache* cache)
      : spec_(spec), cache_(cache), graph_(dispatcher, spec.cancel, spec.weight) {}

  Result<JobResult> run() {
    phases_.begin(Phase::kRead);
    const JobSetup setup = TRY(set_up_job(spec_.options, report_.warnings));
    TRY(read().within(spec_.input.name));
    TRY(select_methods(spec_, program_.symbols, graph_, work_, report_));
    if (spec_.options.preset != api::Preset::kNone) optimize(setup);
    if (spec_.probe.explain.empty()) TRY(write());
    phases_.finish();

    report_.methods.total = work_.methods.size();
    report_.methods.left_alone =
        report_.methods.total - report_.methods.optimized - report_.methods.passed_through;
    result_.passes = setup.pass_names;
    if (spec_.probe.list_rewritten) list_rewritten();
    return std::move(result_);
  }

 private:
  Status read() {
    file_ = TRY(MappedFile::open(spec_.input.path));
    package_ = TRY(package::Package::open(file_.bytes(), parallel_for_, report_.warnings));
    program_ = TRY(dex::read_program(package_.code(), parallel_for_, report_.warnings));
    profile_ = profile::read_baseline_profile(package_, program_, report_.warnings);
    work_ = make_work_list(program_);

    result_.mapping = kEmptyMapping;
    if (const package::ZipEntry* own = package_.mapping()) {
      result_.mapping = as_text(TRY(package_.zip().read(*own)));
    }
    report_.input_kind = package::name_of(package_.kind());
    report_.min_sdk =
        package::choose_min_sdk(package_, program_, spec_.options.min_sdk, report_.warnings);
    report_.package_bytes.before = file_.bytes().size();
    for (const dex::DexInput& input : package_.code()) {
      report_.dex_bytes.before += input.bytes.size();
    }
    return {};
  }

  void optimize(const JobSetup& setup) {
    phases_.begin(Phase::kSummarize);
    passes::intern_pass_symbols(program_.symbols);
    const passes::Target target{.min_sdk = report_.min_sdk};
    const bool explains = !spec_.probe.explain.empty();
    std::optional<JobCache> cache;
    if (cache_ != nullptr && !explains) {
      cache.emplace(*cache_, program_.symbols, work_, setup.pipeline, target, graph_);
      if (!cache_->read_only_reason().empty()) {
        report_.warnings.push_back(cache_->read_only_reason());
      }
    }
    const JobCache* cached = cache ? &*cache : nullptr;
    const std::vector<passes::ClassSummary> summaries =
        summarize_classes(program_.symbols, work_, cached, graph_);

    phases_.begin(Phase::kLink);
    const auto facts = passes::ProgramFacts::link(program_, {.min_sdk = target.min_sdk,
                                                             .options = setup.facts,
                                                             .library = &setup.library,
                                                             .summaries = summaries,
                                                             .parallel_for = parallel_for_});

    phases_.begin(Phase::kOptimize);
    const OptimizationInput input{facts, setup.pipeline, target, cached,
                                  explains ? &result_.explanation : nullptr};
    optimize_methods(input, program_, work_, graph_, phases_, report_);
    // Saving then overlaps with writing the package.
    if (cache) cache_->save();
  }

  Status write() {
    phases_.begin(Phase::kWrite);
    const dex::WrittenProgram written =
        TRY(write_within_limits(program_, work_, report_.min_sdk, parallel_for_, report_)
                .within(spec_.input.name));

    phases_.begin(Phase::kPackage);
    std::vector<package::Change> changes;
    for (const dex::WrittenFile& file : written.files) {
      changes.push_back({file.name, file.bytes});
      report_.dex_bytes.after += file.bytes.size();
    }
    const profile::EncodedProfile encoded =
        profile::encode_baseline_profile(profile_, program_, written);
    profile::add_changes(package_, encoded, changes);
    report_.package_bytes.after = TRY(package_.write(spec_.artifact, changes, parallel_for_));
    return {};
  }

  void list_rewritten() {
    for (size_t number = 0; number < work_.methods.size(); ++number) {
      const MethodTask& task = work_.methods[number];
      if (!task.changed()) continue;
      result_.rewritten.push_back({number, program_.symbols.spell(task.method->id)});
    }
  }

  const JobSpec& spec_;
  storage::Cache* cache_;
  JobGraph graph_;
  const ParallelFor parallel_for_ = graph_.parallel_for();
  JobResult result_;
  api::Report& report_ = result_.report;
  Phases phases_{spec_, report_};

  // Each of these points into those before it.
  MappedFile file_;
  package::Package package_;
  dex::Program program_;
  profile::BaselineProfile profile_;
  WorkList work_;
};

}  // namespace

struct Engine::State {
  Dispatcher dispatcher;
  storage::Cache* cache;
};

Engine::Engine(unsigned threads, storage::Cache* cache)
    : state_(new State{Dispatcher(threads), cache}) {}
Engine::~Engine() = default;

Result<JobResult> Engine::run(const JobSpec& job) try {
  return Job(job, state_->dispatcher, state_->cache).run();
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
