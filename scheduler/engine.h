// Runs jobs. Any number of them share the engine's threads and its cache.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <string_view>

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

struct JobSpec {
  api::InputFile input;
  api::JobOptions options;
  // Written in place. The caller names a temporary file, and renames or removes it afterwards.
  std::filesystem::path artifact;
  std::function<void(const Progress&)> on_progress;  // May be empty. Called on any thread.
  std::stop_token cancel;
};

struct JobResult {
  api::Report report;
  std::string mapping;
};

class Engine {
 public:
  // `cache` may be null, and outlives the engine. Zero threads means one for each core.
  Engine(unsigned threads, storage::Cache* cache);
  ~Engine();

  // Blocks until the job ends. Several threads may call it at once. It never throws.
  Result<JobResult> run(const JobSpec& job);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace dexmill::scheduler
