// Crashes, a full disk, retention and backups.
#include <fmt/format.h>

#include <atomic>
#include <csignal>

#include "scheduler/service/child_process.h"
#include "scheduler/service/retention.h"
#include "storage/backup.h"
#include "tests/fixtures/packages.h"
#include "tests/service/queue_fixture.h"

namespace dexmill::harness {
namespace {

using namespace std::chrono_literals;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Operation : public QueueFixture {
 protected:
  // Leaves the journal as a server does that dies while it runs these jobs.
  Words die_while_running(int count) {
    server->hold_jobs(true);
    Words ids;
    for (int job = 0; job < count; ++job) ids.push_back(server->post_job("", dex));
    server->wait_until_holding(count);
    server.reset();
    const auto folder = must(storage::DataFolder::open(data.path()));
    for (storage::JobRecord& job : must(folder->jobs().unfinished_jobs())) {
      job.state = storage::JobState::kRunning;
      must(folder->jobs().update(job));
    }
    return ids;
  }

  // Runs `script` in the place of the first `times` children, and dexmill after that.
  Words child_that(const std::string& script, int times) const {
    return {"/bin/sh", "-c",
            fmt::format(
                "echo >> {0}; if [ $(wc -l < {0}) -le {1} ]; then {2}; fi; exec {3} isolated-job",
                (work / "children").string(), times, script, DEXMILL_BINARY)};
  }

  // Another package for each number.
  std::string package(int number, size_t padding = 0) const {
    return std::string(
        as_text(fixtures::make_zip({{"classes.dex", fixtures::buffer_of(dex)},
                                    {"number", Buffer(padding + 1, number), true}})));
  }

  std::string finished(const std::string& query, const std::string& body) const {
    const std::string id = server->post_job(query, body);
    EXPECT_EQ(end_of(id), "succeeded");
    return "/v1/jobs/" + id;
  }

  scheduler::Removed retain(const scheduler::RetentionPolicy& policy,
                            std::chrono::milliseconds later) {
    return must(scheduler::apply_retention(policy, storage::now() + later.count(),
                                           server->service(), server->data().jobs(),
                                           server->data().blobs()));
  }

  // Not by HEAD, which would renew it.
  bool has(const std::string& bytes) const {
    return server->data().blobs().fetch("default", storage::digest_of(as_bytes(bytes))).ok();
  }

  Outcome dexmill(Words arguments) const {
    arguments.insert(arguments.begin(), DEXMILL_BINARY);
    return Process(arguments, work.path()).wait();
  }

  Folder work;
};

TEST_F(Operation, AnInterruptedJobRunsAgainInAChildWithTheSameResult) {
  const std::string usual = server->get(finished("", dex));
  const Words ids = die_while_running(1);
  write_text(data / "blobs/incoming/half-written", "x");
  restart({}, child_that(":", 0));
  EXPECT_FALSE(fs::exists(data / "blobs/incoming/half-written"));
  const std::string job = server->finished_job(ids[0]);
  for (const char* result : {"/results/artifact/sha256", "/results/mapping/sha256"}) {
    EXPECT_EQ(json_at(job, result), json_at(usual, result));
  }
  EXPECT_EQ(read_text(work / "children"), "\n");
}

TEST_F(Operation, AJobThatKillsItsProcessFailsAndItsNeighboursFinish) {
  const Words ids = die_while_running(3);
  // The first job's two tries, and one of the second's.
  restart({}, child_that("ulimit -c 0; kill -SEGV $$", scheduler::JobService::kMaxCrashes + 1));
  EXPECT_THAT(error_of(ids[0]), HasSubstr("killed its process (signal 11"));
  EXPECT_EQ(end_of(ids[1]), "succeeded");
  EXPECT_EQ(end_of(ids[2]), "succeeded");
}

TEST_F(Operation, NeitherAStopNorAChildThatCannotStartCountsAgainstAJob) {
  const Words ids = die_while_running(1);
  for (uint32_t stop = 1; stop <= scheduler::JobService::kMaxCrashes; ++stop) {
    restart({}, child_that("exec sleep 3600", 99));
    wait_until(
        [&] { return fs::exists(work / "children") && fs::file_size(work / "children") == stop; });
  }
  restart({}, Words{work / "absent"});
  wait_until([&] { return server->state_of(ids[0]) == "running"; });
  restart();
  EXPECT_EQ(end_of(ids[0]), "succeeded");
}

TEST_F(Operation, ServeRefusesLimitsThatMakeNoSense) {
  for (const auto& [option, message] : {std::pair("--memory=100M", "at least 256M"),
                                        {"--memory=lots", "--memory"},
                                        {"--nightly=2am", "such as 02:30"},
                                        {"--history-days=0", "--history-days"}}) {
    const Outcome outcome = dexmill({"serve", "--data", "new", "--listen", "127.0.0.1:0", option});
    EXPECT_EQ(outcome.status, 2) << option;
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
}

TEST_F(Operation, AChildThatOverrunsTheMemoryIsKilled) {
  const scheduler::JobOutcome outcome =
      must(scheduler::run_in_child({"/bin/sleep", "3600"}, 1, {}, {}));
  EXPECT_EQ(outcome.end, scheduler::JobOutcome::End::kFailed);
  EXPECT_THAT(outcome.error.message, HasSubstr("--memory"));
}

TEST_F(Operation, AFullDiskRefusesWorkAndRecovers) {
  // The server has a small file system of its own, which this process reaches through /proc.
  const std::string mount = "mount -t tmpfs -o size=160m none disk";
  fs::create_directory(work / "disk");
  if (Process({"unshare", "-rm", "sh", "-c", mount}, work.path()).wait().status != 0) {
    GTEST_SKIP() << "this system lets no user mount a file system";
  }
  Process process(
      {"unshare", "-rm", "sh", "-c",
       fmt::format("{} && echo $$ > pid && exec {} serve --data disk/data --listen 127.0.0.1:0",
                   mount, DEXMILL_BINARY)},
      work.path());
  wait_until([&] { return process.out().ends_with('\n'); });
  const Endpoint small{uint16_t(std::stoi(process.out().substr(process.out().rfind(':') + 1)))};
  const fs::path filler =
      fmt::format("/proc/{}/cwd/disk/filler", std::stoi(read_text(work / "pid")));
  const std::string before = small.post_job("", dex);
  const std::string artifact = "/v1/jobs/" + before + "/artifact";
  small.finished_job(before);

  expect_refusal(small.call("POST", "/v1/jobs", std::string(100 << 20, 'x')), 503, "disk is full");
  wait_until([&] { return small.call("POST", "/v1/jobs", dex).status == 202; });

  // Cancelling these writes more than the journal has set aside on the disk.
  std::vector<std::string> apps(600);
  for (size_t app = 0; app < apps.size(); ++app) {
    apps[app] = fmt::format(R"({{"app": "{}", "input": {{"sha256": "{}", "name": "{:2000}"}}}})",
                            app, storage::digest_of(as_bytes(dex)), "");
  }
  const std::string batch =
      small.call("POST", "/v1/batches", fmt::format(R"({{"jobs": [{}]}})", fmt::join(apps, ",")))
          .headers.at("Location");
  EXPECT_THROW(write_text(filler, std::string(160 << 20, 'x')), std::runtime_error);
  expect_refusal(small.call("POST", "/v1/jobs", dex), 503, "disk is full");
  for (int attempt = 0; attempt < 3; ++attempt) {
    EXPECT_THAT(small.call("DELETE", batch).status, testing::AnyOf(503, 200));
  }
  EXPECT_THAT(small.get(artifact), testing::StartsWith("dex\n"));
  fs::remove(filler);
  EXPECT_EQ(json_at(small.call("DELETE", batch).body, "/state"), "finished");
  EXPECT_EQ(json_at(small.finished_job(small.post_job("", package(1))), "/state"), "succeeded");
  process.signal(SIGTERM);
  EXPECT_EQ(process.wait().status, 0);
}

TEST_F(Operation, RetentionByAgeSparesHistoryMappingsLatestInputsAndWaitingJobs) {
  const std::string old = finished("app=a&build=1", package(1));
  finished("app=a&build=2", package(2));
  server->hold_jobs(true);
  const std::string waiting = server->post_job("", package(3));
  EXPECT_EQ(retain({}, 29 * 24h).blobs, 0);
  EXPECT_EQ(retain({}, 31 * 24h).blobs, 3);  // One input, two artifacts.
  EXPECT_FALSE(has(package(1)));
  EXPECT_TRUE(has(package(2)));
  expect_refusal(server->call("GET", old + "/artifact"), 404, "no longer keeps");
  for (const std::string& kept :
       {old + "/mapping", old + "/report", std::string("/v1/apps/a/builds/1")}) {
    EXPECT_EQ(server->call("GET", kept).status, 200) << kept;
  }
  server->hold_jobs(false);
  EXPECT_EQ(end_of(waiting), "succeeded");
}

TEST_F(Operation, RetentionBySizeTakesWhatWasUsedLongestAgo) {
  const std::array blobs = {std::string(1000, 'a'), std::string(1000, 'b'), std::string(1000, 'c')};
  auto time = fs::file_time_type::clock::now() - 3h;
  for (const std::string& blob : blobs) {
    fs::last_write_time(data / "blobs/packages/default" / upload(*server, blob), time += 1min);
  }
  server->call("HEAD", "/v1/blobs/" + storage::digest_of(as_bytes(blobs[0])));
  EXPECT_EQ(retain({.package_bytes = 2000}, 0s).bytes, 1000);
  EXPECT_FALSE(has(blobs[1]));
  EXPECT_EQ(retain({.package_bytes = 0}, 0s).bytes, 1000);
  EXPECT_TRUE(has(blobs[0]));  // A client has just heard that it is there.
}

TEST_F(Operation, HistoryAndMappingsGoOnlyWhenToldTo) {
  const std::string job = finished("app=a", dex);
  const std::string mapping = server->get(job + "/mapping");
  const std::string batch =
      server->call("POST", "/v1/batches", R"({"all_apps": true})").headers.at("Location");
  server->get(batch + "?wait=3600");
  EXPECT_EQ(retain({}, 9999 * 24h).jobs, 0);
  EXPECT_EQ(retain({.history_age = 48h}, 47h).jobs, 0);
  EXPECT_TRUE(has(mapping));
  EXPECT_EQ(retain({.history_age = 48h}, 50h).jobs, 2);
  EXPECT_FALSE(has(mapping));
  EXPECT_EQ(server->call("GET", job).status, 404);
  EXPECT_EQ(server->call("GET", batch).status, 404);
  EXPECT_EQ(json_at(server->get("/v1/apps"), "/apps"), "[]");
  EXPECT_EQ(json_at(server->get("/v1/jobs"), "/jobs"), "[]");
}

TEST_F(Operation, AnAppStaysInTheNightlyBatchWhenTheJobThatBroughtItsInputIsForgotten) {
  finished("app=a&commit=c1", dex);
  for (int night = 0; night < 3; ++night) {
    const uint64_t evening = storage::now() + 1;
    wait_until([&] { return storage::now() >= evening; });
    const std::string path =
        server->call("POST", "/v1/batches", R"({"all_apps": true})").headers.at("Location");
    const std::string batch = server->get(path + "?wait=3600");
    ASSERT_EQ(json_at(batch, "/counts/succeeded"), "1") << night;
    EXPECT_EQ(json_at(batch, "/jobs/0/commit"), "c1");
    EXPECT_EQ(must(server->service().forget_finished_before(evening, 10)), 1);
  }
}

TEST_F(Operation, ABackupOfALiveServerRestoresItsJobsHistoryAndTokens) {
  Endpoint team = server->make_token("red", storage::Role::kSubmit);
  const std::string done = team.post_job("app=a&build=1", dex);
  const std::string job = team.finished_job(done);
  const std::string artifact = team.get("/v1/jobs/" + done + "/artifact");
  server->hold_jobs(true);
  const std::string running = team.post_job("", package(1));
  server->wait_until_holding(1);
  ASSERT_EQ(dexmill({"backup", "--data", data.path(), "saved"}).status, 0);
  ASSERT_EQ(dexmill({"restore", "saved", "--data", "restored"}).status, 0);

  const TestServer restored(work / "restored");
  EXPECT_EQ(restored.call("GET", "/v1/apps").status, 401);
  team.port = restored.port;
  EXPECT_EQ(team.finished_job(done), job);
  EXPECT_EQ(team.get("/v1/jobs/" + done + "/artifact"), artifact);
  EXPECT_EQ(json_at(team.get("/v1/apps/a/builds/1"), "/state"), "succeeded");
  EXPECT_EQ(json_at(team.finished_job(running), "/state"), "succeeded");
}

TEST_F(Operation, ANewDataFolderAndItsBackupAreClosedToOtherUsers) {
  must(storage::DataFolder::open(work / "served/"));
  ASSERT_EQ(dexmill({"token", "create", "--data", "issued", "--team", "red"}).status, 0);
  ASSERT_EQ(dexmill({"backup", "--data", "served", "saved"}).status, 0);
  for (const char* folder : {"served", "issued", "saved"}) {
    EXPECT_EQ(fs::status(work / folder).permissions(), fs::perms::owner_all) << folder;
  }
}

TEST_F(Operation, BackupAndRestoreOverwriteNothingAndNoticeDamage) {
  finished("", dex);
  const auto expect_failure = [&](const Words& arguments, const std::string& message) {
    const Outcome outcome = dexmill(arguments);
    EXPECT_NE(outcome.status, 0);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  };
  ASSERT_EQ(dexmill({"backup", "--data", data.path(), "saved", "--without-packages"}).status, 0);
  EXPECT_FALSE(fs::exists(work / "saved/blobs/packages"));
  expect_failure({"backup", "--data", data.path(), "saved"}, "not empty");
  expect_failure({"backup", "--data", data.path(), data / "saved"}, "it is inside");
  expect_failure({"restore", "saved", "--data", data.path()}, "not empty");
  expect_failure({"restore", "absent", "--data", "new"}, "not dexmill's");
  fixtures::damage_files(work / "saved/blobs", "", 100);
  expect_failure({"restore", "saved", "--data", "new"}, "is damaged");
  expect_failure({"serve", "--data", "new", "--listen", "127.0.0.1:0"}, "not dexmill's");
}

TEST_F(Operation, ACopyOfADatabaseThatIsBeingWrittenHasNoHoles) {
  using storage::Column;
  const auto database = must(storage::Database::open(work / "live"));
  std::atomic<uint64_t> committed = 0;
  const std::jthread writer([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      storage::Writes writes;
      writes.put(Column::kJobs, storage::sortable(committed), "");
      writes.put(Column::kHistory, "bulk", std::string(100'000, 'x'));  // So that logs are dropped.
      must(database->commit(writes));
      ++committed;
      std::this_thread::sleep_for(10ms);
    }
  });
  for (int round = 0; round < 8; ++round) {
    const uint64_t least = committed;
    const fs::path copy = work / std::to_string(round);
    if (const Status copied = storage::Database::copy(work / "live", copy); !copied) {
      ASSERT_EQ(copied.error().kind, ErrorKind::kBusy) << copied.error().message;
      continue;
    }
    uint64_t count = 0;
    must(must(storage::Database::open(copy))
             ->scan(Column::kJobs, "", "", [&](std::string_view key, std::string_view) {
               EXPECT_EQ(key, storage::sortable(count++));
               return true;
             }));
    EXPECT_GE(count, least);
  }
}

}  // namespace
}  // namespace dexmill::harness
