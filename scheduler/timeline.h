// Records what each thread does for one job, for `--trace`.
#pragma once

#include <chrono>
#include <mutex>
#include <string_view>
#include <vector>

#include "api/report.h"

namespace dexmill::scheduler {

class Timeline {
 public:
  // A point in time, with the CPU time that the calling thread has used by then.
  struct Moment {
    static Moment now();
    std::chrono::steady_clock::time_point wall;
    std::chrono::nanoseconds cpu;
  };

  // For the job's own thread. A step lasts until the next one.
  void begin_step(std::string_view name);
  void begin_loop() { ++loop_; }
  std::vector<api::TraceEvent> finish();

  // For a thread of the pool, which has worked on the running loop since `start`.
  void add_turn(unsigned slot, const Moment& start) { add(slot + 1, loop_, start); }

 private:
  void add(uint32_t track, uint32_t loop, const Moment& start);

  const Moment job_start_ = Moment::now();
  Moment step_start_ = job_start_;
  std::string_view step_ = "set up";
  uint32_t loop_ = 0;
  std::mutex mutex_;
  std::vector<api::TraceEvent> events_;
};

}  // namespace dexmill::scheduler
