// Runs jobs on one thread. The counters are the milliseconds of each step of a job and, as `pass:`,
// of each step that a method goes through.
//   build/bench/stages_bench APP [LIBRARY] [--benchmark_...]
#include <benchmark/benchmark.h>

#include <cstdio>

#include "scheduler/engine.h"
#include "support/temporary_file.h"

namespace dexmill {
namespace {

void add_time(benchmark::State& state, const std::string& name, double microseconds) {
  benchmark::Counter& counter = state.counters[name];
  counter = {counter.value + microseconds / 1000, benchmark::Counter::kAvgIterations};
}

void run_jobs(benchmark::State& state, const scheduler::JobSpec& job) {
  scheduler::Engine engine(1, nullptr);
  while (state.KeepRunning()) {
    const Result<scheduler::JobResult> result = engine.run(job);
    if (!result) return state.SkipWithError(result.error().message.c_str());
    for (const api::TraceEvent& event : result->report.trace) {
      add_time(state, std::string(event.name), event.cpu);
    }
    for (const auto& [pass, metrics] : result->report.passes) {
      if (metrics.contains("time_us"))
        add_time(state, "pass:" + pass, double(metrics.at("time_us")));
    }
  }
}

void add_benchmark(const char* name, const scheduler::JobSpec& job) {
  benchmark::RegisterBenchmark(name, run_jobs, job)
      ->Unit(benchmark::kMillisecond)
      ->MeasureProcessCPUTime()
      ->UseRealTime();
}

// The closed world needs the app's rules beside it, as NAME.pro.
void run_benchmarks(const std::filesystem::path& app, const char* library) {
  scheduler::JobSpec job{
      .input = {app.string(), app},
      .options = {.preset = api::Preset::kShrink, .trace = true},
      .artifact = std::filesystem::temp_directory_path() / ("dexmill-" + random_name())};
  if (library != nullptr) job.options.libraries = {{library, library}};
  add_benchmark("shrink", job);
  job.options.preset = api::Preset::kDefault;
  add_benchmark("default", job);
  const std::filesystem::path rules = std::filesystem::path(app).replace_extension(".pro");
  job.options.keep = {{rules.string(), rules}};
  job.options.closed_world = job.options.no_mapping = job.options.renumber_lines = true;
  if (std::filesystem::exists(rules)) add_benchmark("closed", job);
  benchmark::RunSpecifiedBenchmarks();
  std::filesystem::remove(job.artifact);
}

}  // namespace
}  // namespace dexmill

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2 && argc != 3) {
    std::fputs("usage: stages_bench APK|AAB|DEX [LIBRARY] [--benchmark_OPTION...]\n", stderr);
    return 2;
  }
  dexmill::run_benchmarks(argv[1], argc == 3 ? argv[2] : nullptr);
}
