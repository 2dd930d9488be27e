// Runs jobs. Any number of them share the engine's threads and its cache.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>
#include <vector>

#include "api/job_options.h"
#include "api/report.h"
#include "support/result.h"

namespace dexmill::storage {
class Cache;
}

namespace dexmill::scheduler {

struct Progress {
  std::string_view phase;
  double fraction = 0;  // Of the whole job.
};

// For finding a fault. A job numbers its methods from 0, in the same way on every run of an input.
struct Probe {
  // Only the methods from the first number up to, but not including, the second are optimized.
  size_t first_method = 0;
  size_t end_method = SIZE_MAX;
  bool list_rewritten = false;
  // A pattern, as for `exclude`. If given, the job only explains these methods and writes nothing.
  std::string explain;
  // Likewise. The job only says what keeps these classes and members, and writes nothing.
  std::string why;

  bool only_asks() const { return !explain.empty() || !why.empty(); }
};

struct JobSpec {
  api::InputFile input;
  api::JobOptions options;
  // Written in place. The caller names a temporary file, and renames or removes it afterwards.
  std::filesystem::path artifact;
  std::function<void(const Progress&)> on_progress;  // May be empty. Called on any thread.
  std::stop_token cancel;
  unsigned weight = 1;      // Its share of the threads, relative to the other running jobs.
  std::string cache_scope;  // Jobs share cache entries only if this is the same.
  Probe probe;
  bool measure_classes = false;  // For the history.
};

struct RewrittenMethod {
  size_t number = 0;
  std::string name;
};

struct JobResult {
  api::Report report;
  std::string mapping;
  std::string profile;                     // The baseline profile as text; empty if there is none.
  std::vector<std::string> passes;         // Those that ran, each once.
  std::vector<RewrittenMethod> rewritten;  // If the probe asked, by number.
  std::string explanation;                 // If the probe asked.
  std::string class_sizes;                 // If the spec asked, as storage::encode_sizes gives.
};

class Engine {
 public:
  // `cache` may be null, and outlives the engine. Zero threads means one for each core.
  // Each of those threads calls `prepare_thread` before it works, if that is given.
  Engine(unsigned threads, storage::Cache* cache, std::function<void()> prepare_thread = {});
  ~Engine();

  // Blocks until the job ends. Several threads may call it at once. It never throws.
  Result<JobResult> run(const JobSpec& job);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dexmill::scheduler
