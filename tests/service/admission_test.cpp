// Which job starts next. A job's id is its team's letter and a number.
#include "scheduler/service/admission.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

#include "scheduler/service/footprint.h"

namespace dexmill::scheduler {
namespace {

using storage::JobRecord;
using storage::Priority;
using testing::ElementsAre;
using testing::IsEmpty;

constexpr uint64_t kMiB = 1 << 20;

JobRecord job(const std::string& id, uint64_t memory_mib = 50,
              Priority priority = Priority::kInteractive) {
  return {.id = id,
          .team = id.substr(0, 1),
          .priority = priority,
          .dex_bytes = (memory_mib * kMiB - estimated_memory(0)) / 10};
}

std::vector<std::string> start_all(Admission& admission) {
  std::vector<std::string> ids;
  while (const auto id = admission.start_next()) ids.push_back(*id);
  return ids;
}

TEST(Admission, TeamsTakeTurnsHoweverManyJobsEachHasQueued) {
  Admission admission(1, 1000 * kMiB);
  for (const char* id : {"a1", "a2", "a3", "a4", "b1", "b2", "c1"}) admission.add(job(id));
  std::vector<std::string> order;
  while (const auto id = admission.start_next()) admission.release(order.emplace_back(*id));
  EXPECT_THAT(order, ElementsAre("a1", "b1", "c1", "a2", "b2", "a3", "a4"));
}

TEST(Admission, AFreeSlotGoesToTheTeamWithTheFewestRunning) {
  Admission admission(3, 1000 * kMiB);
  for (const char* id : {"a1", "a2", "a3", "a4"}) admission.add(job(id));
  EXPECT_THAT(start_all(admission), ElementsAre("a1", "a2", "a3"));
  admission.add(job("b1"));
  admission.release("a1");
  EXPECT_THAT(start_all(admission), ElementsAre("b1"));
}

TEST(Admission, EachLaneLeavesMemoryToThoseBeforeIt) {
  Admission admission(8, 800 * kMiB);
  for (const char* id : {"n1", "n2", "n3", "n4"}) admission.add(job(id, 200, Priority::kBatch));
  EXPECT_THAT(start_all(admission), ElementsAre("n1", "n2", "n3"));
  for (const char* id : {"p1", "p2"}) admission.add(job(id, 100));
  EXPECT_THAT(start_all(admission), ElementsAre("p1"));
  admission.add(job("s1", 50));
  EXPECT_THAT(start_all(admission), ElementsAre("s1"));
  admission.release("n1");
  EXPECT_THAT(start_all(admission), ElementsAre("p2"));
}

TEST(Admission, ABatchAdvancesUnderAnEndlessStreamOfInteractiveJobs) {
  Admission admission(4, 300 * kMiB);
  admission.add(job("n1", 280, Priority::kBatch));
  std::deque<std::string> running;
  unsigned overtook = 0;
  for (int next = 0; running.empty() || running.back() != "n1"; ++next) {
    ASSERT_LT(next, 100);
    admission.add(job("p" + std::to_string(next), 100));
    if (next > 1) {
      admission.release(running.front());
      running.pop_front();
    }
    for (const std::string& id : start_all(admission)) overtook += running.emplace_back(id) != "n1";
  }
  EXPECT_EQ(overtook, Admission::kPatience);
}

TEST(Admission, IsolatedJobsRunOneAtATimeAndHoldUpNoOthers) {
  Admission admission(4, 1000 * kMiB);
  for (const std::string id : {"a1", "a2", "a3"}) {
    JobRecord record = job(id);
    record.isolated = id != "a3";
    admission.add(record);
  }
  EXPECT_THAT(start_all(admission), ElementsAre("a1", "a3"));
  admission.release("a1");
  EXPECT_THAT(start_all(admission), ElementsAre("a2"));
}

TEST(Admission, AtRandomMemoryIsNeverExceededAndEveryJobRunsOnce) {
  std::mt19937 random(1);
  Admission admission(3, 1000 * kMiB);
  std::set<std::string> waiting;
  std::vector<std::string> running;
  for (int step = 0; step < 5000 || !running.empty(); ++step) {
    if (step < 5000 && random() % 2 == 0) {
      JobRecord record = job(char('a' + random() % 4) + std::to_string(step),
                             41 + (random() % 1200 >> random() % 6), Priority(random() % 2));
      record.isolated = random() % 10 == 0;
      admission.add(record);
      waiting.insert(record.id);
    } else if (!waiting.empty() && random() % 20 == 0) {
      admission.withdraw(waiting.extract(waiting.begin()).value());
    } else if (!running.empty()) {
      std::swap(running[random() % running.size()], running.back());
      admission.release(running.back());
      running.pop_back();
    }
    for (const std::string& id : start_all(admission)) {
      ASSERT_EQ(waiting.erase(running.emplace_back(id)), 1);
    }
    ASSERT_LE(admission.load().memory_reserved, 1000 * kMiB);
    ASSERT_EQ(admission.load().queued, waiting.size());
  }
  EXPECT_THAT(waiting, IsEmpty());
}

}  // namespace
}  // namespace dexmill::scheduler
