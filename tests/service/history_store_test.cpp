// What the history makes of jobs, in a real database.
#include "storage/history_store.h"

#include <gmock/gmock.h>

#include "storage/history_sizes.h"
#include "tests/fixtures/files.h"

namespace dexmill::storage {
namespace {

using fixtures::must;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using Names = std::vector<std::string>;

class HistoryRows : public testing::Test {
 protected:
  void tell(Status (HistoryStore::*event)(const JobRecord&, Writes&), const JobRecord& job) {
    Writes writes;
    must((history.*event)(job, writes));
    must(database->commit(writes));
  }

  // Jobs are called j1, j2 and so on, and are a second apart.
  JobRecord add(JobRecord job) {
    job.sequence = ++count;
    job.id = fmt::format("j{}", count);
    job.created_at = 1000 * count;
    if (job.team.empty()) job.team = app.team;
    if (job.app.empty()) job.app = app.app;
    tell(&HistoryStore::added, job);
    return job;
  }
  JobRecord finish(JobRecord job, JobState state = JobState::kSucceeded) {
    job.state = state;
    tell(&HistoryStore::finished, job);
    return job;
  }
  JobRecord succeed(const JobRecord& job) { return finish(add(job)); }

  // Takes one point at a time, so that cursors are tested too.
  Names series(const SeriesFilter& filter = {}) const {
    Names ids;
    PageRequest request{.limit = 1};
    do {
      const Page<Point> page = must(history.series(app, filter, request));
      EXPECT_TRUE(!page.items.empty() || request.cursor.empty());
      for (const Point& point : page.items) ids.push_back(point.job.id);
      request.cursor = page.next_cursor;
    } while (!request.cursor.empty());
    return ids;
  }

  Names builds(const std::string& branch = "") const {
    Names names;
    for (const Build& build : must(history.builds(app, branch, {})).items) {
      names.push_back(build.name);
    }
    return names;
  }

  std::string result_of(const std::string& build, const std::string& variant = "") const {
    return must(history.build(app, build, variant)).result.value_or(JobRecord{"none"}).id;
  }

  Names all_rows() const {
    Names rows;
    must(database->scan(Column::kHistory, "", "", [&](auto key, auto value) -> Result<bool> {
      rows.push_back(fmt::format("{}={}", key, value));
      return true;
    }));
    return rows;
  }

  const AppName app{"red", "shop"};
  uint64_t count = 0;
  fixtures::Folder folder;
  std::unique_ptr<Database> database = must(Database::open(folder / "db"));
  HistoryStore history{*database};
};

TEST_F(HistoryRows, TheLastSubmittedSuccessStandsForItsBuildInItsOldPlace) {
  succeed({.build = "1"});
  succeed({.build = "2"});
  const JobRecord slow = add({.build = "1"});
  succeed({.build = "1"});
  finish(slow);
  finish(add({.build = "1"}), JobState::kFailed);
  add({.build = "3"});

  EXPECT_THAT(series(), ElementsAre("j2", "j4"));
  EXPECT_THAT(builds(), ElementsAre("3", "2", "1"));
  const Build first = must(history.build(app, "1"));
  EXPECT_EQ(first.created_at, 1000);
  EXPECT_EQ(first.job_count, 4);
  EXPECT_EQ(first.latest_job.state, JobState::kFailed);
  EXPECT_EQ(first.result->id, "j4");
  const App listed = must(history.apps("red", {})).items.at(0);
  EXPECT_EQ(listed.build_count, 3);
  EXPECT_EQ(listed.latest_build.name, "3");
  EXPECT_EQ(listed.result->id, "j2");
}

TEST_F(HistoryRows, LabelsAndTimesFilterASeries) {
  succeed({.build = "1", .labels = {.branch = "main", .variant = "free"}});
  succeed({.build = "1", .labels = {.branch = "main", .variant = "paid"}});
  succeed({.build = "2", .labels = {.branch = "main2", .variant = "free"}});
  succeed({.build = "3"});

  EXPECT_THAT(series(), ElementsAre("j4", "j3", "j2"));
  EXPECT_THAT(series({.branch = "main"}), ElementsAre("j2"));
  EXPECT_THAT(series({.variant = "free"}), ElementsAre("j3", "j1"));
  EXPECT_THAT(series({.branch = "main", .variant = "free"}), ElementsAre("j1"));
  EXPECT_THAT(series({.branch = "free"}), IsEmpty());
  EXPECT_THAT(series({.since = 3000}), ElementsAre("j4", "j3"));
  EXPECT_THAT(series({.until = 3000}), ElementsAre("j2"));
  EXPECT_THAT(series({.since = 1001, .until = 3001}), ElementsAre("j3"));
  EXPECT_THAT(series({.until = 0}), IsEmpty());
  EXPECT_THAT(builds("main"), ElementsAre("1"));
  EXPECT_EQ(result_of("1", "free"), "j1");
  EXPECT_EQ(result_of("2", "paid"), "none");
}

TEST_F(HistoryRows, NightlyRunsAreASeriesOfTheirOwn) {
  succeed({.build = "1"});
  succeed({.build = "1", .batch = "monday"});
  succeed({.build = "1", .batch = "tuesday"});
  succeed({.build = "2", .batch = "wednesday"});

  EXPECT_THAT(series(), ElementsAre("j1"));
  EXPECT_THAT(series({.nightly = true}), ElementsAre("j4", "j3", "j2"));
  EXPECT_EQ(result_of("1"), "j1");
  EXPECT_EQ(result_of("2"), "j4");
}

TEST_F(HistoryRows, NeitherATeamNorAnAppSeesAnotherWhoseNameItStarts) {
  succeed({.build = "1"});
  succeed({.team = "red2", .build = "2"});
  succeed({.app = "shop2", .build = "3"});

  EXPECT_THAT(series(), ElementsAre("j1"));
  EXPECT_THAT(builds(), ElementsAre("1"));
  EXPECT_EQ(must(history.apps("red", {})).items.size(), 2);
  EXPECT_THAT(must(history.apps("re", {})).items, IsEmpty());
  EXPECT_EQ(history.job(app, "j2").error().kind, ErrorKind::kNotFound);
  EXPECT_EQ(history.build({"blue", "shop"}, "1").error().kind, ErrorKind::kNotFound);
}

TEST_F(HistoryRows, AJobThatIsReplayedChangesNothing) {
  const JobRecord job = add({.build = "1", .labels = {.branch = "main"}});
  finish(job);
  succeed({.build = "1"});
  const Names rows = all_rows();
  tell(&HistoryStore::added, job);
  finish(job);
  EXPECT_EQ(all_rows(), rows);
}

TEST_F(HistoryRows, ForgettingEveryJobLeavesNoRow) {
  const std::vector<JobRecord> jobs = {
      succeed({.build = "1", .labels = {.branch = "fix", .variant = "free"}}),
      succeed({.build = "1", .labels = {.branch = "main"}}),
      finish(add({.build = "2"}), JobState::kCancelled),
      succeed({.build = "1", .batch = "monday"})};

  tell(&HistoryStore::forgotten, jobs[0]);
  EXPECT_THAT(series(), ElementsAre("j2"));
  EXPECT_THAT(series({.branch = "fix"}), IsEmpty());
  tell(&HistoryStore::forgotten, jobs[1]);
  tell(&HistoryStore::forgotten, jobs[2]);
  EXPECT_THAT(builds(), ElementsAre("1"));
  EXPECT_EQ(result_of("1"), "j4");
  tell(&HistoryStore::forgotten, jobs[3]);
  EXPECT_THAT(all_rows(), IsEmpty());
}

TEST_F(HistoryRows, ABuildOutlivesItsLatestJobIfAnEarlierOneEndedLater) {
  const JobRecord slow = add({.build = "1"});
  tell(&HistoryStore::forgotten, finish(add({.build = "1"}), JobState::kFailed));
  finish(slow);
  EXPECT_EQ(must(history.build(app, "1")).latest_job.id, "j1");
}

TEST(StoredSizes, ComeBackWholeOrAreRefused) {
  const std::string blob = encode_sizes({false, {{"p.A", 1ULL << 40, 3}, {"", 7, 0}}});
  const ClassSizes sizes = must(decode_sizes(as_bytes(blob)));
  EXPECT_FALSE(sizes.original_names);
  EXPECT_THAT(sizes.classes,
              ElementsAre(testing::FieldsAre("p.A", 1ULL << 40, 3), testing::FieldsAre("", 7, 0)));
  EXPECT_THAT(must(decode_sizes(as_bytes(encode_sizes({})))).classes, IsEmpty());
  for (size_t length = 0; length < blob.size(); ++length) {
    EXPECT_THAT(decode_sizes(as_bytes(blob).first(length)).error().message, HasSubstr("damaged"));
  }
}

}  // namespace
}  // namespace dexmill::storage
