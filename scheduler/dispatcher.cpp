#include "scheduler/dispatcher.h"

#include <tbb/flow_graph.h>
#include <tbb/global_control.h>
#include <tbb/info.h>
#include <tbb/task_arena.h>
#include <tbb/task_scheduler_observer.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <numeric>
#include <utility>
#include <vector>

#include "scheduler/timeline.h"

namespace dexmill::scheduler {
namespace {

namespace flow = tbb::flow;
using Clock = std::chrono::steady_clock;

constexpr Clock::duration kTurn = std::chrono::milliseconds(2);
// A task of another job can take far longer than a turn, and a short loop need not wait for that.
constexpr Clock::duration kHeadStart = std::chrono::milliseconds(10);

// A slot on its way back to the dispatcher.
struct Turn {
  unsigned slot = 0;
  Clock::duration used{};
};

class ThreadPreparer final : public tbb::task_scheduler_observer {
 public:
  ThreadPreparer(tbb::task_arena& arena, std::function<void()> prepare)
      : task_scheduler_observer(arena), prepare_(std::move(prepare)) {
    if (prepare_) observe(true);
  }
  ~ThreadPreparer() override { observe(false); }

  void on_scheduler_entry(bool is_worker) override {
    if (is_worker) prepare_();
  }

 private:
  std::function<void()> prepare_;
};

}  // namespace

struct Dispatcher::State {
  // Drivers do not run tasks, so TBB's count of threads, which includes one caller, is one more.
  State(unsigned threads, std::function<void()> prepare_thread)
      : slots(threads),
        limit(tbb::global_control::max_allowed_parallelism, threads + 1),
        arena(int(threads) + 1, 1),
        preparer(arena, std::move(prepare_thread)),
        free_slots(threads) {
    std::iota(free_slots.rbegin(), free_slots.rend(), 0);
  }

  void run_loop(JobGraph::State& job);
  void end_turn(JobGraph::State& job, const Turn& turn);
  void lend_free_slots();

  const unsigned slots;
  tbb::global_control limit;
  tbb::task_arena arena;
  ThreadPreparer preparer;

  std::mutex mutex;  // Guards what follows, and the same part of each job.
  std::vector<unsigned> free_slots;
  std::vector<JobGraph::State*> looping;
  // What the last job to get a slot had had. A job that was idle starts from here, so that it
  // cannot save up a claim.
  Clock::duration served{};
};

// A slot enters at `work`, and leaves through `give_back`.
struct JobGraph::State {
  State(Dispatcher::State& pool, std::stop_token cancel, unsigned weight, Timeline* timeline)
      : pool(pool), cancel(std::move(cancel)), weight(weight), timeline(timeline) {
    flow::make_edge(work, give_back);
  }

  Turn take_turn(unsigned slot) noexcept {
    const Clock::time_point start = Clock::now();
    Clock::duration used{};
    try {
      const Timeline::Moment moment =
          timeline != nullptr ? Timeline::Moment::now() : Timeline::Moment();
      for (size_t index = 0; used < kTurn && (index = next++) < count;) {
        if (cancel.stop_requested()) throw Cancelled();
        (*body)(index, slot);
        used = Clock::now() - start;
      }
      if (timeline != nullptr) timeline->add_turn(slot, moment);
    } catch (...) {
      next = count;
      const std::lock_guard lock(pool.mutex);
      if (!failure) failure = std::current_exception();
    }
    return {slot, used};
  }

  Dispatcher::State& pool;
  const std::stop_token cancel;
  const unsigned weight;
  Timeline* const timeline;

  // The running loop.
  const Body* body = nullptr;
  size_t count = 0;
  std::atomic<size_t> next = 0;

  // Guarded by the pool's mutex.
  unsigned turns_running = 0;
  Clock::duration served{};
  std::exception_ptr failure;
  std::condition_variable loop_ended;

  tbb::task_group_context context{tbb::task_group_context::isolated};
  flow::graph graph{context};
  flow::function_node<unsigned, Turn> work{graph, flow::unlimited,
                                           [this](unsigned slot) { return take_turn(slot); }};
  flow::function_node<Turn, flow::continue_msg, flow::lightweight> give_back{
      graph, flow::unlimited, [this](const Turn& turn) noexcept {
        pool.end_turn(*this, turn);
        return flow::continue_msg();
      }};
};

void Dispatcher::State::run_loop(JobGraph::State& job) {
  std::unique_lock lock(mutex);
  job.served = std::max(job.served, served);
  looping.push_back(&job);
  lend_free_slots();
  const auto is_lighter = [&](const JobGraph::State* other) { return other->weight < job.weight; };
  if (std::ranges::any_of(looping, is_lighter)) {
    lock.unlock();
    for (Clock::duration used{}; used < kHeadStart && job.next < job.count;) {
      used += job.take_turn(slots).used;
    }
    lock.lock();
  }
  job.loop_ended.wait(lock, [&] { return job.turns_running == 0 && job.next >= job.count; });
  std::erase(looping, &job);
}

void Dispatcher::State::end_turn(JobGraph::State& job, const Turn& turn) {
  const std::lock_guard lock(mutex);
  job.served += turn.used / job.weight;
  free_slots.push_back(turn.slot);
  if (--job.turns_running == 0 && job.next >= job.count) job.loop_ended.notify_one();
  lend_free_slots();
}

void Dispatcher::State::lend_free_slots() {
  const auto claim = [](const JobGraph::State& job) {
    return job.served + job.turns_running * kTurn / job.weight;
  };
  while (!free_slots.empty()) {
    JobGraph::State* neediest = nullptr;
    for (JobGraph::State* job : looping) {
      if (job->next >= job->count || job->turns_running >= job->count) continue;
      if (neediest == nullptr || claim(*job) < claim(*neediest)) neediest = job;
    }
    if (neediest == nullptr) return;
    served = std::max(served, neediest->served);
    ++neediest->turns_running;
    neediest->work.try_put(free_slots.back());
    free_slots.pop_back();
  }
}

Dispatcher::Dispatcher(unsigned threads, std::function<void()> prepare_thread)
    : state_(std::make_unique<State>(threads != 0 ? threads : tbb::info::default_concurrency(),
                                     std::move(prepare_thread))) {}
Dispatcher::~Dispatcher() = default;

unsigned Dispatcher::slots() const { return state_->slots; }

JobGraph::JobGraph(Dispatcher& dispatcher, std::stop_token cancel, unsigned weight,
                   Timeline* timeline) {
  // A graph runs in the arena in which it was made.
  dispatcher.state_->arena.execute([&] {
    state_ = std::make_unique<State>(*dispatcher.state_, std::move(cancel), std::max(weight, 1U),
                                     timeline);
  });
}

// The last turn has ended, but its task may still be leaving the nodes.
JobGraph::~JobGraph() { state_->graph.wait_for_all(); }

void JobGraph::for_each(size_t count, const Body& body) {
  State& job = *state_;
  throw_if_cancelled();
  if (job.body != nullptr || count <= 1) {
    for (size_t index = 0; index < count; ++index) body(index, 0);
    return;
  }
  if (job.timeline != nullptr) job.timeline->begin_loop();
  job.body = &body;
  job.count = count;
  job.next = 0;
  job.pool.run_loop(job);
  job.body = nullptr;
  if (job.failure) std::rethrow_exception(std::exchange(job.failure, nullptr));
}

ParallelFor JobGraph::parallel_for() {
  return [this](size_t count, const std::function<void(size_t)>& body) {
    for_each(count, [&body](size_t index, unsigned) { body(index); });
  };
}

void JobGraph::step(std::string_view name) {
  throw_if_cancelled();
  if (state_->timeline != nullptr) state_->timeline->begin_step(name);
}

// The last is that of the job's own thread.
unsigned JobGraph::slots() const { return state_->pool.slots + 1; }

void JobGraph::throw_if_cancelled() const {
  if (state_->cancel.stop_requested()) throw Cancelled();
}

}  // namespace dexmill::scheduler
