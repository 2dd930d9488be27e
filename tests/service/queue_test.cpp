// Teams, priorities, limits, deadlines, events and batches, through the REST API.
#include <future>

#include "scheduler/service/nightly.h"
#include "tests/service/queue_fixture.h"

namespace dexmill::harness {
namespace {

using namespace std::chrono_literals;
using storage::Role;
using testing::EndsWith;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::SizeIs;
using testing::StartsWith;

using Queue = QueueFixture;

TEST_F(Queue, ATeamHasItsOwnJobsBlobsAndKeys) {
  const Endpoint red = server->make_token("red", Role::kSubmit);
  const Endpoint blue = server->make_token("blue", Role::kSubmit);
  const auto post = [&](const Endpoint& team) {
    return json_at(team.call("POST", "/v1/jobs", dex, {{"Idempotency-Key", "k"}}).body, "/id");
  };
  const std::string id = post(red);
  const std::string job = red.finished_job(id);
  EXPECT_EQ(server->last_cache_scope(), "red");
  for (const std::string end : {"", "?wait=3600", "/events", "/artifact", "/mapping"}) {
    expect_refusal(blue.call("GET", api::job_path(id) + end), 404, "there is no job");
  }
  EXPECT_EQ(json_at(blue.get("/v1/jobs"), "/jobs"), "[]");
  for (const std::string& digest :
       {storage::digest_of(as_bytes(dex)), json_at(job, "/results/artifact/sha256")}) {
    EXPECT_EQ(red.call("HEAD", "/v1/blobs/" + digest).status, 200);
    EXPECT_EQ(blue.call("HEAD", "/v1/blobs/" + digest).status, 404);
    expect_refusal(blue.call("POST", "/v1/jobs", R"({"input": ")" + digest + "\"}"), 400,
                   "no blob");
  }
  EXPECT_NE(post(blue), id);
}

TEST_F(Queue, TeamsShareTheCacheOnlyIfTheAdminSaysSo) {
  for (const bool shared : {false, true}) {
    restart({.queue = {.teams_share_cache = shared}});
    for (const auto& [name, hits] : {std::pair("red", "0"), {"blue", shared ? "1" : "0"}}) {
      const Endpoint team = server->make_token(name, Role::kSubmit);
      EXPECT_EQ(json_at(team.finished_job(team.post_job("", dex)), "/metrics/cache/hits"), hits);
    }
  }
}

TEST_F(Queue, LabelsAreKeptAndChecked) {
  const std::string id = server->post_job("commit=c0&branch=a%2F%22b&variant=free", dex);
  restart();
  const std::string job = server->finished_job(id);
  EXPECT_EQ(json_at(job, "/commit"), "c0");
  EXPECT_EQ(json_at(job, "/branch"), "a/\"b");
  EXPECT_EQ(json_at(job, "/variant"), "free");
  EXPECT_EQ(json_at(job, "/priority"), "interactive");
  expect_refusal(server->call("POST", "/v1/jobs?branch=a%0Ab", dex), 400, "control character");
  expect_refusal(server->call("POST", "/v1/jobs?priority=high", dex), 400, "interactive or batch");
  expect_refusal(server->call("POST", "/v1/jobs?deadline=0", dex), 400, "deadline, in seconds");
}

TEST_F(Queue, AnInteractiveJobOvertakesABatchThatFillsItsSlotsAndItsQueue) {
  restart({.queue = {.running = 1, .queued = 1}});
  server->hold_jobs(true);
  server->post_job("priority=batch", dex);
  server->wait_until_holding(1);
  const std::string waiting = server->post_job("priority=batch", dex);
  expect_refusal(server->call("POST", "/v1/jobs?priority=batch", dex), 429, "queue is full");
  const std::string urgent = server->post_job("", dex);
  server->wait_until_holding(2);
  EXPECT_EQ(server->state_of(urgent), "running");
  EXPECT_EQ(server->state_of(waiting), "queued");
}

TEST_F(Queue, JobsWaitForMemoryAndOneThatCanNeverFitIsRefused) {
  restart({.queue = {.memory = 100 << 20}});
  server->hold_jobs(true);
  const std::array ids = {server->post_job("", dex), server->post_job("", dex),
                          server->post_job("", dex)};
  server->wait_until_holding(2);
  EXPECT_EQ(server->state_of(ids[2]), "queued");
  expect_refusal(server->call("POST", "/v1/jobs", dex + std::string(7 << 20, 0)), 413, "--memory");
  server->hold_jobs(false);
  for (const std::string& id : ids) EXPECT_EQ(end_of(id), "succeeded");
}

TEST_F(Queue, OneTeamsFullQueueLeavesRoomForAnother) {
  restart({.queue = {.running = 1, .queued_per_team = 1}});
  const Endpoint red = server->make_token("red", Role::kSubmit);
  server->hold_jobs(true);
  red.post_job("", dex);
  server->wait_until_holding(1);
  red.post_job("", dex);
  expect_refusal(red.call("POST", "/v1/jobs", dex), 429, "team red's queue is full");
  EXPECT_EQ(server->make_token("blue", Role::kSubmit).call("POST", "/v1/jobs", dex).status, 202);
}

TEST_F(Queue, ASpentQuotaSaysWhenToRetryAlsoAfterARestart) {
  for (int job = 0; job < 2; ++job) {
    restart({.queue = {.hourly_per_team = 2}});
    server->post_job("", dex);
  }
  const api::HttpReply refused = server->call("POST", "/v1/jobs", dex);
  expect_refusal(refused, 429, "quota of 2 jobs an hour");
  EXPECT_THAT(std::stoi(refused.headers.at("Retry-After")),
              testing::AllOf(testing::Gt(1800), testing::Le(3600)));

  scheduler::HourlyQuota quota(server->data().jobs(), 2);
  EXPECT_EQ(must(quota.wait_for("default", 2, storage::now() + 3'600'000)), 0s);
  EXPECT_EQ(must(quota.wait_for("other", 2, storage::now())), 0s);
}

TEST_F(Queue, ADeadlineFailsAJobThatWaitsOrRuns) {
  restart({.queue = {.running = 1}});
  server->hold_jobs(true);
  EXPECT_THAT(error_of(server->post_job("deadline=0.2", dex)), HasSubstr("at its deadline"));
  const std::string blocker = server->post_job("", dex);
  wait_until([&] { return server->state_of(blocker) == "running"; });
  EXPECT_THAT(error_of(server->post_job("deadline=0.01", dex)), HasSubstr("still queued"));
  server->hold_jobs(false);
  EXPECT_EQ(end_of(blocker), "succeeded");

  restart({.queue = {.run_time = 10ms}});
  server->hold_jobs(true);
  EXPECT_THAT(error_of(server->post_job("", dex)), HasSubstr("--job-timeout"));
  server->wait_until_holding(0);
}

TEST_F(Queue, EventsFollowAJobToItsEnd) {
  server->hold_jobs(true);
  const std::string id = server->post_job("", dex);
  Process curl({"curl", "-sSN", server->url() + "/v1/jobs/" + id + "/events"}, data.path());
  wait_until([&] { return curl.out().find(R"("phase": "held")") != std::string::npos; });
  server->hold_jobs(false);
  const std::string events = curl.wait().out;
  EXPECT_THAT(events, StartsWith("event: progress\ndata: {"));
  const std::string done = "event: done\ndata: ";
  EXPECT_EQ(json_at(events.substr(events.find(done) + done.size()), ""),
            json_at(server->finished_job(id), ""));
  EXPECT_THAT(events, EndsWith("}\n\n"));
}

TEST_F(Queue, JobsAreListedNewestFirstAndLiveOnesApart) {
  const std::string done = server->post_job("", dex);
  server->finished_job(done);
  server->hold_jobs(true);
  const std::array live = {server->post_job("", dex), server->post_job("", dex)};
  for (const std::string list : {"/v1/jobs?limit=1", "/v1/jobs?live=true&limit=1"}) {
    const std::string first = server->get(list);
    EXPECT_EQ(json_at(first, "/jobs/0/id"), live[1]);
    const std::string second = server->get(list + "&cursor=" + json_at(first, "/next_cursor"));
    EXPECT_EQ(json_at(second, "/jobs/0/id"), live[0]);
    EXPECT_EQ(json_at(second, "/next_cursor") == "null", list.find("live") != std::string::npos);
  }
  EXPECT_EQ(json_at(server->get("/v1/jobs"), "/jobs/2/id"), done);
}

TEST_F(Queue, DrainingFinishesWhatRunsAndKeepsTheRestForTheNextStart) {
  restart({.queue = {.running = 1}});
  server->hold_jobs(true);
  const std::array ids = {server->post_job("", dex), server->post_job("", dex)};
  server->wait_until_holding(1);
  auto drained = std::async(std::launch::async, [&] { server->service().drain(1h); });
  wait_until([&] { return server->service().draining(); });
  expect_refusal(server->call("POST", "/v1/jobs", dex), 503, "is stopping");
  server->hold_jobs(false);
  drained.get();
  EXPECT_EQ(server->state_of(ids[0]), "succeeded");
  EXPECT_EQ(server->state_of(ids[1]), "queued");
  restart();
  EXPECT_EQ(end_of(ids[1]), "succeeded");
}

class Batch : public QueueFixture {
 protected:
  api::HttpReply post(const std::string& json, const std::string& key = "") const {
    std::map<std::string, std::string> headers;
    if (!key.empty()) headers["Idempotency-Key"] = key;
    return server->call("POST", "/v1/batches", json, headers);
  }
  std::string run(const std::string& json) const {
    return server->get(post(json).headers.at("Location") + "?wait=3600");
  }
  std::string entry(const std::string& app, std::string_view package) const {
    return fmt::format(R"({{"app": "{}", "input": "{}"}})", app, upload(*server, package));
  }
};

TEST_F(Batch, OneFailureDoesNotStopTheRest) {
  const std::string batch = run(fmt::format(
      R"({{"build": 7, "jobs": [{}, {{"app": "new"}}, {{"app": "lost", "input": "{:064}"}}, {}]}})",
      entry("broken", "no package"), 0, entry("good", dex)));
  EXPECT_EQ(json_at(batch, "/state"), "finished");
  EXPECT_EQ(json_at(batch, "/counts"),
            R"({"queued":0,"running":0,"succeeded":1,"failed":1,"cancelled":0,"refused":2})");
  EXPECT_EQ(json_at(batch, "/jobs/1/build"), "7");
  EXPECT_EQ(json_at(batch, "/jobs/1/priority"), "batch");
  EXPECT_EQ(json_at(batch, "/jobs/1/batch"), json_at(batch, "/id"));
  EXPECT_THAT(json_at(batch, "/refused/0/error/detail"), HasSubstr("no stored input"));
  EXPECT_THAT(json_at(batch, "/refused/1/error/detail"), HasSubstr("no blob"));
  restart();
  EXPECT_EQ(server->get("/v1/batches/" + json_at(batch, "/id")), batch);
  EXPECT_EQ(json_at(server->get("/v1/batches"), "/batches/0/counts"), json_at(batch, "/counts"));
}

TEST_F(Batch, AllAppsRepeatsTheLatestInputThatSucceededWithItsOptionsAndLabels) {
  EXPECT_EQ(json_at(run(R"({"all_apps": true})"), "/state"), "finished");
  server->finished_job(server->post_job("app=b", dex));
  server->finished_job(server->post_job("app=a&min_sdk=26", dex));
  server->finished_job(server->post_job("app=a&min_sdk=28&commit=c2", dex));
  server->finished_job(server->post_job("app=a", "no package"));
  const std::string batch = run(R"({"all_apps": true})");
  EXPECT_EQ(json_at(batch, "/counts/succeeded"), "2");
  EXPECT_EQ(json_at(batch, "/jobs/0/metrics/min_sdk"), "28");
  EXPECT_EQ(json_at(batch, "/jobs/0/commit"), "c2");
  EXPECT_THAT(json_at(batch, "/jobs/1/build"), StartsWith("nightly-"));
}

TEST_F(Batch, IsTakenWholeOrNotAtAllAndOnlyOnceForAKey) {
  restart({.queue = {.running = 1, .queued = 2}});
  server->hold_jobs(true);
  const std::string two = fmt::format(R"({{"jobs": [{}, {}]}})", entry("a", dex), entry("b", dex));
  const std::string id = json_at(post(two, "k").body, "/id");
  server->wait_until_holding(1);
  const api::HttpReply full = post(two);
  expect_refusal(full, 429, "queue is full");
  EXPECT_EQ(full.headers.at("Retry-After"), "5");
  EXPECT_EQ(json_at(post(two, "k").body, "/id"), id);
  expect_refusal(post(R"({"all_apps": true})", "k"), 409, "Use a new key");
  expect_refusal(post(fmt::format(R"({{"jobs": [{}, {}, {}]}})", entry("a", dex), entry("b", dex),
                                  entry("c", dex))),
                 413, "smaller batches");
  EXPECT_EQ(json_at(server->call("DELETE", "/v1/batches/" + id).body, "/counts/cancelled"), "2");
  EXPECT_EQ(json_at(server->get("/v1/jobs?limit=2"), "/next_cursor"), "null");
}

TEST_F(Batch, MistakesNameTheirPlace) {
  for (const auto& [json, detail] : std::vector<std::pair<std::string, std::string>>{
           {"[]", "expected an object"},
           {"{}", "give either"},
           {R"({"all_apps": true, "jobs": [{"app": "a"}]})", "give either"},
           {R"({"all_app": true})", "Did you mean \"all_apps\"?"},
           {R"({"jobs": [{"app": "a"}, {}]})", "jobs[1]: \"app\" is missing"},
           {R"({"jobs": [{"app": "a"}, {"app": "a"}]})", "twice"},
           {R"({"jobs": [{"app": "a", "brunch": "b"}]})", "Did you mean \"branch\"?"},
           {R"({"jobs": [{"app": "a", "options": {}}]})", "\"input\" is missing"},
           {R"({"jobs": [{"app": "a\n"}]})", "control character"}}) {
    expect_refusal(post(json), 400, detail);
  }
}

TEST_F(Batch, TheNightlyOneStartsOnceADayForEachTeam) {
  for (const char* name : {"red", "blue"}) {
    const Endpoint team = server->make_token(name, Role::kSubmit);
    team.finished_job(team.post_job("app=a", dex));
  }
  const auto started_at = [&](std::chrono::milliseconds time) {
    const storage::JobStore& journal = server->data().jobs();
    return must(scheduler::start_nightly_batches(must(scheduler::parse_time_of_day("02:30")),
                                                 time.count(), {server->service(), journal},
                                                 journal));
  };
  EXPECT_THAT(started_at(2h + 29min), IsEmpty());
  EXPECT_THAT(started_at(2h + 30min), SizeIs(2));
  restart();
  EXPECT_THAT(started_at(23h), IsEmpty());
  EXPECT_THAT(started_at(24h + 9h), SizeIs(2));
  EXPECT_FALSE(scheduler::parse_time_of_day("24:00"));
}

TEST_F(Batch, AServerStartsTheNightlyOneByItself) {
  server->finished_job(server->post_job("app=a", dex));
  restart({.chores = {.nightly_start = 0min}});
  wait_until(
      [&] { return json_at(server->get("/v1/batches"), "/batches/0/counts/succeeded") == "1"; });
}

}  // namespace
}  // namespace dexmill::harness
