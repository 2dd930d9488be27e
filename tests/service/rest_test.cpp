// The REST API, over real sockets, RocksDB and the engine.
#include <gmock/gmock.h>

#include <array>
#include <future>

#include "storage/digest.h"
#include "tests/service/sockets.h"

namespace dexmill::harness {
namespace {

using testing::AllOf;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;
using testing::StartsWith;

std::string digest_of(std::string_view bytes) { return storage::digest_of(as_bytes(bytes)); }

void expect_problem(const api::HttpReply& reply, unsigned status, const std::string& detail) {
  EXPECT_EQ(reply.status, status) << reply.body;
  EXPECT_EQ(reply.headers.at("Content-Type"), "application/problem+json");
  EXPECT_EQ(json_at(reply.body, "/status"), std::to_string(status));
  EXPECT_THAT(json_at(reply.body, "/detail"), HasSubstr(detail));
}

class Rest : public testing::Test {
 protected:
  Rest() { restart(); }

  void restart(const server::ServerOptions& options = {}) {
    server.reset();
    server = std::make_unique<TestServer>(data.path(), options);
  }

  std::string upload(std::string_view bytes) const {
    return json_at(server->call("PUT", "/v1/blobs/" + digest_of(bytes), bytes).body, "/sha256");
  }

  // Sends these bytes, and gives all that comes back until the server closes the connection.
  std::string exchange(std::string_view bytes) const {
    const Socket socket = Socket::connect_to(*server);
    socket.send(bytes);
    return socket.receive();
  }

  const std::string dex = sample_dex();
  Folder data;
  std::unique_ptr<TestServer> server;
};

TEST_F(Rest, APackageComesBackSmallerWithItsResults) {
  const api::HttpReply accepted = server->call("POST", "/v1/jobs?app=a&build=1&preset=shrink", dex);
  ASSERT_EQ(accepted.status, 202);
  EXPECT_EQ(json_at(accepted.body, "/state"), "queued");
  const std::string path = accepted.headers.at("Location");
  EXPECT_EQ(path, "/v1/jobs/" + json_at(accepted.body, "/id"));

  const std::string job = server->get(path + "?wait=3600");
  ASSERT_EQ(json_at(job, "/state"), "succeeded") << job;
  const std::string artifact = server->get(path + "/artifact");
  EXPECT_THAT(artifact, StartsWith("dex\n"));
  EXPECT_LT(artifact.size(), dex.size());
  expect_problem(server->call("GET", path + "/profile"), 404, "has no profile");
  EXPECT_EQ(json_at(job, "/metrics/dex_bytes/after"), std::to_string(artifact.size()));
  EXPECT_EQ(json_at(server->get(path + "/report"), "/methods/optimized"), "1");
  for (const std::string result : {"/results/artifact", "/results/mapping", "/results/report"}) {
    EXPECT_EQ(digest_of(server->get(json_at(job, result + "/url"))),
              json_at(job, result + "/sha256"));
  }
  const api::HttpReply head = server->call("HEAD", path + "/artifact");
  EXPECT_EQ(head.headers.at("Content-Length"), std::to_string(artifact.size()));
}

TEST_F(Rest, OneCurlCallSubmitsHoweverTheBodyIsFramed) {
  const Folder work;
  write_text(work / "app.dex", dex);
  for (const std::string header : {"Accept: */*", "Content-Type: application/json",
                                   "Expect: 100-continue", "Transfer-Encoding: chunked"}) {
    const Outcome curl = Process({"curl", "-sS", "--expect100-timeout", "3600", "-H", header,
                                  "--data-binary", "@app.dex", server->url() + "/v1/jobs"},
                                 work.path())
                             .wait();
    const std::string job = server->finished_job(json_at(curl.out, "/id"));
    EXPECT_EQ(json_at(job, "/metrics/dex_bytes/before"), std::to_string(dex.size())) << header;
  }
}

TEST_F(Rest, TheSecondSubmissionComesFromTheCacheAndAddsAJobToTheBuild) {
  const std::string first = server->finished_job(server->post_job("app=a&build=1", dex));
  restart();
  const std::string second = server->finished_job(server->post_job("app=a&build=1", dex));
  EXPECT_EQ(json_at(first, "/metrics/cache"),
            R"({"hits":0,"misses":1,"verified":0,"differing":0})");
  EXPECT_EQ(json_at(second, "/metrics/cache"),
            R"({"hits":1,"misses":0,"verified":0,"differing":0})");
  EXPECT_EQ(json_at(first, "/results/artifact/sha256"),
            json_at(second, "/results/artifact/sha256"));
  EXPECT_EQ(server->finished_job(json_at(first, "/id")), first);

  const std::string build = server->get("/v1/apps/a/builds/1");
  EXPECT_EQ(json_at(build, "/job_count"), "2");
  EXPECT_EQ(json_at(build, "/metrics"), json_at(second, "/metrics"));
  EXPECT_EQ(json_at(build, "/jobs/0"), json_at(second, ""));
  EXPECT_EQ(json_at(build, "/jobs/1"), json_at(first, ""));
}

TEST_F(Rest, HistoryIsPagedNewestFirstAndKeepsAwkwardNames) {
  const std::string app = "%C3%A4%2F%22b%22%20%26";
  for (const std::string build : {"9", "10", "x%2Fy"}) {
    server->finished_job(server->post_job(fmt::format("app={}&build={}", app, build), dex));
  }
  server->finished_job(server->post_job(fmt::format("app={}&build=9", app), "no package"));
  const std::string unnamed = server->post_job("app=%C3%A4", dex);
  server->post_job("", dex);
  restart();

  const std::string apps = server->get("/v1/apps");
  EXPECT_THAT(json_at(apps, "/apps/0"),
              StartsWith(R"({"app":"ä","builds":1,"latest_build":")" + unnamed));
  EXPECT_THAT(json_at(apps, "/apps/1"),
              StartsWith(R"({"app":"ä/\"b\" &","builds":3,"latest_build":"x/y",)"));
  const std::string builds = "/v1/apps/" + app + "/builds";
  const std::string page = server->get(builds + "?limit=2");
  EXPECT_EQ(json_at(page, "/builds/0/build"), "x/y");
  EXPECT_EQ(json_at(page, "/builds/1/build"), "10");
  const std::string last = server->get(builds + "?limit=2&cursor=" + json_at(page, "/next_cursor"));
  EXPECT_EQ(json_at(last, "/builds/0/build"), "9");
  EXPECT_EQ(json_at(last, "/builds/0/state"), "failed");
  EXPECT_EQ(json_at(last, "/builds/0/metrics/dex_bytes/before"), std::to_string(dex.size()));
  EXPECT_EQ(json_at(last, "/next_cursor"), "null");
  EXPECT_EQ(json_at(server->get(builds + "/x%2Fy"), "/state"), "succeeded");

  expect_problem(server->call("GET", "/v1/apps/other/builds"), 404, "no app \"other\"");
  expect_problem(server->call("GET", builds + "/11"), 404, "no build \"11\"");
  expect_problem(server->call("GET", builds + "?limit=0"), 400, "from 1 to 1000");
}

TEST_F(Rest, BlobsAreCheckedAgainstTheirDigest) {
  const std::string bytes(1'000'000, 'x');  // Several pieces.
  const std::string path = "/v1/blobs/" + digest_of(bytes);
  expect_problem(server->call("PUT", path, "other"), 400, digest_of("other"));
  EXPECT_EQ(server->call("HEAD", path).status, 404);
  EXPECT_EQ(server->call("PUT", path, bytes).status, 201);
  EXPECT_EQ(server->call("PUT", path, bytes).status, 200);
  EXPECT_EQ(server->call("HEAD", path).headers.at("Content-Length"), "1000000");
  expect_problem(server->call("PUT", "/v1/blobs/app.apk", bytes), 400, "not a SHA-256");
  EXPECT_THAT(names_in(data / "blobs/packages/default"), ElementsAre(digest_of(bytes)));
  wait_until([&] { return names_in(data / "blobs/incoming").empty(); });
}

TEST_F(Rest, JsonNamesBlobsAndGivesOptions) {
  const std::string json = fmt::format(
      "\xEF\xBB\xBF\r\n"
      R"({{"input": "{}", "options": {{"preset": "none", "min-sdk": 28, "exclude": []}}}})",
      upload(dex));
  const std::string job = server->finished_job(server->post_job("", json));
  EXPECT_EQ(json_at(job, "/metrics/min_sdk"), "28");
  EXPECT_EQ(json_at(job, "/metrics/methods/rewritten"), "0");
  expect_problem(server->call("POST", "/v1/jobs?preset=shrink", json), 400, "given 2 times");
}

TEST_F(Rest, NothingNamesAFileOnTheServer) {
  const Folder folder;
  const std::string forest = folder / "forest.txt";
  write_text(forest, "(forest (acc 1 0))");
  expect_problem(server->call("POST", "/v1/jobs?config=" + forest, dex), 400, "not a SHA-256");
  const std::string config = upload(fmt::format(
      R"({{"ShrinkerPass": {{"run_reg_alloc": true, "reg_alloc_random_forest": "{}"}}}})", forest));
  const std::string job = server->finished_job(server->post_job("config=" + config, dex));
  EXPECT_THAT(json_at(job, "/error/detail"), HasSubstr(forest));
  EXPECT_EQ(json_at(job, "/state"), "failed");
}

TEST_F(Rest, MistakesInARequestNameTheCauseAndTheRemedy) {
  const std::string input = fmt::format(R"({{"input": "{}")", upload(dex));
  const std::vector<std::array<std::string, 3>> mistakes = {
      {"presets=shrink", dex, "Did you mean \"preset\"?"},
      {"app=a&biuld=1", dex, "Did you mean \"build\"?"},
      {"preset=shrinc", dex, "Did you mean \"shrink\"?"},
      {"min_sdk=21x", dex, "min_sdk: \"21x\" is not a whole number"},
      {"app=a&app=b", dex, "app is given twice"},
      {"app=a%0Ab", dex, "control character"},
      {"app=%FF", dex, "not UTF-8"},
      {"app=", dex, "app has 0 bytes"},
      {"build=1", dex, "without app"},
      {"exclude=<init>", dex, "Percent-encode"},
      {"", "", "--data-binary"},
      {"", "{\n\n,", "invalid JSON in line 3"},
      {"", "{}", "\"input\" is missing"},
      {"", input + R"(, "option": {}})", "Did you mean \"options\"?"},
      {"", input + R"(, "preset": "none"})", "belongs under \"options\""},
      {"", input + R"(, "options": {"libs": []}})", "Did you mean \"lib\"?"},
      {"", input + R"(, "options": {"preset": {}}})", "preset: expected text"},
      {"", fmt::format(R"({{"input": "{}"}})", digest_of("absent")), "Upload it with PUT"},
  };
  for (const auto& [query, body, detail] : mistakes) {
    expect_problem(server->call("POST", "/v1/jobs?" + query, body), 400, detail);
  }
  expect_problem(server->call("POST", "/v1/jobs", dex, {{"Content-Type", "multipart/form-data"}}),
                 415, "--data-binary");
  expect_problem(server->call("GET", "/v1/jobs/1?wait=9"), 404, "no job \"1\"");
  expect_problem(server->call("GET", "/v1/jobs/1?wait=nan"), 400, "from 0 to 3600");
  expect_problem(server->call("GET", "/v1/jobs/1?wai=9"), 400, "Did you mean \"wait\"?");
  expect_problem(server->call("GET", "/v1/job"), 404, "/v1/jobs/{id}");
  const api::HttpReply wrong_method = server->call("PUT", "/v1/jobs/1");
  expect_problem(wrong_method, 405, "does not take PUT");
  EXPECT_EQ(wrong_method.headers.at("Allow"), "GET, HEAD, DELETE");
  EXPECT_EQ(json_at(server->get("/v1/apps"), "/apps"), "[]");
}

TEST_F(Rest, ABadPackageFailsItsJobAndNothingElse) {
  for (const std::string& bad : {std::string("plain text"), dex.substr(0, dex.size() / 2)}) {
    const std::string id = server->post_job("", bad);
    const std::string job = server->finished_job(id);
    EXPECT_EQ(json_at(job, "/state"), "failed");
    EXPECT_EQ(json_at(job, "/error/status"), "400");
    expect_problem(server->call("GET", "/v1/jobs/" + id + "/artifact"), 409,
                   "it failed: the uploaded package");
  }
  EXPECT_THAT(names_in(data / "blobs/incoming"), IsEmpty());
  EXPECT_EQ(json_at(server->get("/healthz"), "/status"), "ok");
}

TEST_F(Rest, AnIdempotencyKeyGivesTheSameJobOrAConflict) {
  const auto post = [&](const std::string& query) {
    return server->call("POST", "/v1/jobs?" + query, dex, {{"Idempotency-Key", "k1"}});
  };
  std::future<api::HttpReply> racing = std::async(std::launch::async, post, "app=a");
  const std::string id = json_at(post("app=a").body, "/id");
  EXPECT_EQ(json_at(racing.get().body, "/id"), id);
  restart();
  EXPECT_EQ(json_at(post("app=a").body, "/id"), id);
  expect_problem(post("app=a&preset=none"), 409, "Use a new key");
  expect_problem(post("app=a&build=2"), 409, "Use a new key");
  EXPECT_EQ(json_at(server->get("/v1/apps"), "/apps/0/builds"), "1");
}

TEST_F(Rest, JobsRunTogetherThenQueueThenAreRefused) {
  restart({.queue = {.running = 2, .queued = 1}});
  server->hold_jobs(true);
  std::vector<std::string> ids;
  for (const int running : {1, 2}) {
    ids.push_back(server->post_job("", dex));
    server->wait_until_holding(running);
  }
  const auto post_with_key = [&] {
    return server->call("POST", "/v1/jobs", dex, {{"Idempotency-Key", "third"}});
  };
  ids.push_back(json_at(post_with_key().body, "/id"));
  EXPECT_EQ(json_at(server->get("/v1/jobs/" + ids[0] + "?wait=0.01"), "/progress/phase"), "held");
  EXPECT_EQ(server->state_of(ids[2]), "queued");
  expect_problem(server->call("GET", "/v1/jobs/" + ids[2] + "/report"), 409, "it is queued");

  const api::HttpReply refused = server->call("POST", "/v1/jobs", std::string(8 << 20, 'x'));
  expect_problem(refused, 429, "queue is full");
  EXPECT_EQ(refused.headers.at("Retry-After"), "5");
  EXPECT_EQ(json_at(post_with_key().body, "/id"), ids[2]);

  server->hold_jobs(false);
  for (const std::string& id : ids) {
    EXPECT_EQ(json_at(server->finished_job(id), "/state"), "succeeded");
  }
}

TEST_F(Rest, CancellingStopsAJobAndWakesThoseWhoWait) {
  restart({.queue = {.running = 1}});
  const std::string done = server->post_job("", dex);
  server->finished_job(done);
  expect_problem(server->call("DELETE", "/v1/jobs/" + done), 409, "already succeeded");

  server->hold_jobs(true);
  const std::string running = server->post_job("", dex);
  const std::string queued = server->post_job("", dex);
  server->wait_until_holding(1);
  std::vector<std::future<std::string>> waiters(20);  // More than the server has threads.
  for (auto& waiter : waiters) {
    waiter = std::async(std::launch::async, [&] { return server->finished_job(running); });
  }
  for (const std::string& id : {queued, running, running}) {
    EXPECT_EQ(json_at(server->call("DELETE", "/v1/jobs/" + id).body, "/state"), "cancelled");
  }
  for (auto& waiter : waiters) EXPECT_EQ(json_at(waiter.get(), "/state"), "cancelled");
  server->wait_until_holding(0);
  restart();
  EXPECT_EQ(server->state_of(running), "cancelled");
  EXPECT_EQ(server->state_of(queued), "cancelled");
}

TEST_F(Rest, JobsThatAStopInterruptedRunAgain) {
  restart({.queue = {.running = 1}});
  server->hold_jobs(true);
  const std::array ids = {server->post_job("", dex), server->post_job("", dex)};
  server->wait_until_holding(1);
  restart();
  for (const std::string& id : ids) {
    EXPECT_EQ(json_at(server->finished_job(id), "/state"), "succeeded");
  }
}

TEST_F(Rest, OtherHostsAndOtherSitesPagesAreRefused) {
  const auto with = [&](const std::string& name, const std::string& value) {
    return server->call("GET", "/healthz", "", {{name, value}});
  };
  for (const char* host : {"localhost", "LOCALHOST:9", "[::1]:9", "127.0.0.1"}) {
    EXPECT_EQ(with("Host", host).status, 200) << host;
  }
  for (const char* host : {"site.invalid", "127.0.0.1.invalid", "localhost.invalid:80"}) {
    expect_problem(with("Host", host), 403, "not this machine");
  }
  EXPECT_EQ(with("Origin", server->url()).status, 200);
  for (const char* origin : {"http://site.invalid", "null", "http://127.0.0.1:1"}) {
    expect_problem(with("Origin", origin), 403, origin);
  }
}

TEST_F(Rest, LimitsAreStatedAndHeld) {
  expect_problem(server->call("POST", "/v1/jobs", "{" + std::string(1 << 20, ' ') + "}"), 413,
                 "1048576 bytes");
  restart({.http = {.header_bytes = 1000, .body_bytes = 10}});
  const std::string post = "POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n";
  EXPECT_THAT(exchange(post + "Expect: 100-continue\r\nContent-Length: 11\r\n\r\n"),
              AllOf(StartsWith("HTTP/1.1 413"), HasSubstr("limit of 10 bytes")));
  EXPECT_THAT(exchange(post + "Transfer-Encoding: chunked\r\n\r\nb\r\n01234567890\r\n0\r\n\r\n"),
              StartsWith("HTTP/1.1 413"));
  expect_problem(server->call("GET", "/healthz?" + std::string(2000, 'x')), 431, "1000 bytes");
  EXPECT_THAT(exchange("this is no request\r\n\r\n"), StartsWith("HTTP/1.1 400"));
  EXPECT_THAT(exchange(post + "Transfer-Encoding: chunked\r\n\r\nzz\r\n"),
              StartsWith("HTTP/1.1 400"));
}

TEST_F(Rest, AConnectionServesSeveralRequests) {
  const std::string replies = exchange(
      "HEAD /v1/jobs/1 HTTP/1.1\r\nHost: localhost\r\n\r\n"
      "GET /healthz HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\n\r\n");
  EXPECT_THAT(replies, AllOf(StartsWith("HTTP/1.1 404"), HasSubstr("\r\n\r\nHTTP/1.1 200")));
}

TEST_F(Rest, StalledClientsAreDroppedAndLeaveNothing) {
  restart({.http = {.patience = std::chrono::milliseconds(100)}});
  EXPECT_EQ(exchange(""), "");
  EXPECT_EQ(exchange("GET /healthz HTTP/1.1\r\n"), "");
  EXPECT_EQ(exchange("POST /v1/jobs HTTP/1.1\r\nHost: localhost\r\nContent-Length: 9\r\n\r\nPK"),
            "");
  wait_until([&] { return names_in(data / "blobs/incoming").empty(); });
  EXPECT_THAT(names_in(data / "blobs/packages"), IsEmpty());
}

}  // namespace
}  // namespace dexmill::harness
