// Times each step from DEX to DEX on one thread:  build/bench/stages_bench APP [--benchmark_...]
#include <benchmark/benchmark.h>

#include <cstdio>
#include <stdexcept>

#include "formats/dex/writer.h"
#include "formats/package/min_sdk.h"
#include "passes/facts/program_facts.h"
#include "passes/method_optimizer.h"
#include "support/mapped_file.h"

namespace dexmill {
namespace {

template <class T>
T or_throw(Result<T> result) {
  if (!result) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

class App {
 public:
  explicit App(const char* path)
      : file_(or_throw(MappedFile::open(path))),
        package_(or_throw(package::Package::open(file_.bytes(), serial_for, warnings_))),
        program_(read_program()),
        min_sdk_(package::choose_min_sdk(package_, program_, {}, warnings_)) {
    passes::intern_pass_symbols(program_.symbols);
  }

  void read(benchmark::State& state) {
    while (state.KeepRunning()) benchmark::DoNotOptimize(read_program());
  }

  void link(benchmark::State& state) {
    while (state.KeepRunning()) benchmark::DoNotOptimize(link_facts());
  }

  // The steps take turns on each method, so the optimizer's own timers tell them apart. `verify`
  // includes lifting the output again.
  void optimize(benchmark::State& state) {
    const passes::ProgramFacts facts = link_facts();
    const passes::Pipeline pipeline = or_throw(passes::Pipeline::make(passes::shrink_passes()));
    passes::FactReader reader(facts);
    passes::MethodOptimizer optimizer(program_.symbols, pipeline, {min_sdk_});
    int64_t methods = 0;
    while (state.KeepRunning()) {
      Arena arena;
      for (uint32_t file = 0; file < program_.files.size(); ++file) {
        for (const dex::Class& owner : program_.files[file].classes) {
          for (const dex::Method& method : owner.methods) {
            if (method.code == nullptr) continue;
            reader.begin_method(file, owner, method);
            benchmark::DoNotOptimize(optimizer.optimize(method, reader, arena));
            ++methods;
          }
        }
      }
    }
    state.SetItemsProcessed(methods);
    for (const auto& [step, nanoseconds] : optimizer.step_times()) {
      const bool is_pass = pipeline.has(step);
      benchmark::Counter& counter = state.counters[(is_pass ? "passes" : step) + "_ms"];
      counter = {counter.value + double(nanoseconds) / 1e6, benchmark::Counter::kAvgIterations};
    }
  }

  void write(benchmark::State& state) {
    while (state.KeepRunning()) {
      benchmark::DoNotOptimize(or_throw(dex::write_program(program_, min_sdk_, serial_for)));
    }
  }

 private:
  dex::Program read_program() {
    return or_throw(dex::read_program(package_.code(), serial_for, warnings_));
  }
  passes::ProgramFacts link_facts() const {
    return passes::ProgramFacts::link(program_, {.min_sdk = min_sdk_});
  }

  std::vector<std::string> warnings_;
  MappedFile file_;
  package::Package package_;
  dex::Program program_;
  uint32_t min_sdk_;
};

void run_benchmarks(const char* path) {
  App app(path);
  for (const auto& [name, step] :
       {std::pair("read", &App::read), std::pair("link", &App::link),
        std::pair("optimize", &App::optimize), std::pair("write", &App::write)}) {
    benchmark::RegisterBenchmark(name, [&app, run = step](benchmark::State& state) {
      (app.*run)(state);
    })->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
}

}  // namespace
}  // namespace dexmill

int main(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (argc != 2) {
    std::fputs("usage: stages_bench APK|AAB|DEX [--benchmark_OPTION...]\n", stderr);
    return 2;
  }
  try {
    dexmill::run_benchmarks(argv[1]);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", argv[1], error.what());
    return 2;
  }
}
