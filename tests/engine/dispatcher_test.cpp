#include "scheduler/dispatcher.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <atomic>
#include <latch>
#include <thread>
#include <vector>

namespace dexmill::scheduler {
namespace {

TEST(Dispatcher, RunsEachIndexOnceAndLendsASlotToOneBodyAtATime) {
  Dispatcher dispatcher(4);
  std::vector<std::atomic<bool>> busy(dispatcher.slots());
  std::vector<std::jthread> jobs(6);
  for (std::jthread& job : jobs) {
    job = std::jthread([&] {
      JobGraph graph(dispatcher, {});
      for (const size_t count : {0, 2, 3, 50'000, 7}) {
        std::vector<int> runs(count);
        graph.for_each(count, [&](size_t index, unsigned slot) {
          EXPECT_FALSE(busy.at(slot).exchange(true));
          ++runs[index];
          busy[slot] = false;
        });
        EXPECT_EQ(std::ranges::count(runs, 1), count);
      }
    });
  }
}

TEST(Dispatcher, GivesOneJobEveryThread) {
  Dispatcher dispatcher(3);
  JobGraph graph(dispatcher, {});
  std::latch all_running(3);
  graph.for_each(3, [&](size_t, unsigned) { all_running.arrive_and_wait(); });
  EXPECT_TRUE(all_running.try_wait());
}

TEST(Dispatcher, ASmallJobEndsWhileAnEndlessOneRunsAndThatOneCanBeCancelled) {
  Dispatcher dispatcher(1);
  std::atomic<bool> started = false;
  const std::jthread endless([&](const std::stop_token& cancel) {
    JobGraph graph(dispatcher, cancel);
    const auto body = [&](size_t, unsigned) {
      if (!started.exchange(true)) started.notify_one();
    };
    EXPECT_THROW(graph.for_each(SIZE_MAX / 2, body), Cancelled);
  });
  started.wait(false);
  std::atomic<int> runs = 0;
  JobGraph(dispatcher, {}).for_each(100, [&](size_t, unsigned) { ++runs; });
  EXPECT_EQ(runs, 100);
}

TEST(Dispatcher, AHeavierJobStartsWithoutWaitingForALighterOnesTask) {
  Dispatcher dispatcher(1);
  std::latch stuck(1);
  std::latch overtaken(1);
  const std::jthread lighter([&] {
    JobGraph(dispatcher, {}).for_each(2, [&](size_t index, unsigned) {
      if (index == 0) stuck.count_down();
      overtaken.wait();
    });
  });
  stuck.wait();
  JobGraph heavier(dispatcher, {}, 8);
  heavier.for_each(2, [&](size_t index, unsigned slot) {
    if (index > 0) return;
    EXPECT_EQ(slot, heavier.slots() - 1);
    overtaken.count_down();
  });
}

TEST(Dispatcher, AFailureEndsOnlyItsLoop) {
  Dispatcher dispatcher(2);
  JobGraph graph(dispatcher, {});
  const auto fail = [](size_t index, unsigned) {
    if (index == 10) throw std::runtime_error("broken");
  };
  EXPECT_THROW(graph.for_each(1000, fail), std::runtime_error);
  std::atomic<int> runs = 0;
  const ParallelFor loop = graph.parallel_for();
  loop(5, [&](size_t) { loop(5, [&](size_t) { ++runs; }); });
  EXPECT_EQ(runs, 25);
}

}  // namespace
}  // namespace dexmill::scheduler
