// Times a job's phases, and tells its owner how far it is.
#pragma once

#include <chrono>
#include <cstdint>
#include <mutex>
#include <optional>

#include "scheduler/dispatcher.h"
#include "scheduler/engine.h"

namespace dexmill::scheduler {

enum class Phase : uint8_t {
  kRead,
  kRemove,
  kSummarize,
  kLink,
  kOptimize,
  kOutline,
  kFinish,
  kWrite,
  kPackage
};

class Phases {
 public:
  Phases(const JobSpec& job, JobGraph& graph, api::Report& report)
      : job_(job), graph_(graph), report_(report) {}

  void begin(Phase phase);  // Ends the one before. The times of a repeated phase add up.
  // `done` of the phase's `total` steps. Safe on any thread; the owner never sees it go backwards.
  void advance(size_t done, size_t total);
  void finish();

 private:
  void end_current();
  void tell(double fraction_of_phase, double least_gain);

  const JobSpec& job_;
  JobGraph& graph_;
  api::Report& report_;
  std::optional<Phase> current_;
  std::chrono::steady_clock::time_point started_;
  std::mutex mutex_;
  double told_ = 0;
};

}  // namespace dexmill::scheduler
