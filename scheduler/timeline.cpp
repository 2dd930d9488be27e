#include "scheduler/timeline.h"

#include <ctime>

namespace dexmill::scheduler {

Timeline::Moment Timeline::Moment::now() {
  timespec used{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
  return {std::chrono::steady_clock::now(),
          std::chrono::seconds(used.tv_sec) + std::chrono::nanoseconds(used.tv_nsec)};
}

void Timeline::begin_step(std::string_view name) {
  add(0, 0, step_start_);
  step_ = name;
  step_start_ = Moment::now();
}

std::vector<api::TraceEvent> Timeline::finish() {
  add(0, 0, step_start_);
  return std::move(events_);
}

void Timeline::add(uint32_t track, uint32_t loop, const Moment& start) {
  const auto micros = [](std::chrono::duration<double, std::micro> time) { return time.count(); };
  const Moment end = Moment::now();
  const std::lock_guard lock(mutex_);
  events_.push_back({step_, track, loop, micros(start.wall - job_start_.wall),
                     micros(end.wall - start.wall), micros(end.cpu - start.cpu)});
}

}  // namespace dexmill::scheduler
