// Shares one pool of threads among jobs.
//
// TBB neither preempts nor shares fairly, so it is never given more tasks than it has threads. The
// dispatcher owns one slot for each thread and lends it, for a few milliseconds at a time, to the
// job that has had the least for its weight.
#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <stop_token>
#include <string_view>

#include "support/parallel.h"

namespace dexmill::scheduler {

class Timeline;

// Thrown through a job's code once the job is asked to stop.
struct Cancelled {};

class Dispatcher {
 public:
  // As for Engine.
  explicit Dispatcher(unsigned threads, std::function<void()> prepare_thread = {});
  ~Dispatcher();

  unsigned slots() const;

 private:
  friend class JobGraph;
  struct State;
  std::unique_ptr<State> state_;
};

// One job's flow graph. It belongs to the thread that drives the job, which sleeps while it runs.
class JobGraph {
 public:
  using Body = std::function<void(size_t index, unsigned slot)>;

  // `timeline` may be null.
  JobGraph(Dispatcher& dispatcher, std::stop_token cancel, unsigned weight = 1,
           Timeline* timeline = nullptr);
  ~JobGraph();

  // Calls `body` for each index below `count`, starting them in order. No two calls that run at
  // once have the same slot, so it can index scratch memory. Rethrows what a body throws, and
  // throws Cancelled. A loop inside a body runs on that body's thread, with slot 0.
  void for_each(size_t count, const Body& body);
  ParallelFor parallel_for();

  // Names what the job does next, for its timeline. Throws Cancelled.
  void step(std::string_view name);

  unsigned slots() const;
  void throw_if_cancelled() const;

  struct State;

 private:
  std::unique_ptr<State> state_;
};

}  // namespace dexmill::scheduler
