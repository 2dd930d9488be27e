// `dexmill submit` and `dexmill batch` as CI uses them, through the real binary.
#include <gmock/gmock.h>

#include <csignal>

#include "tests/service/sockets.h"

namespace dexmill::harness {
namespace {

using testing::AllOf;
using testing::ContainsRegex;
using testing::ElementsAre;
using testing::HasSubstr;
using Words = std::vector<std::string>;

class Ci : public testing::Test {
 protected:
  Ci() { write_text(work / "in.dex", dex); }

  Process start(const Endpoint& server, const Words& command, const Words& options) const {
    Words words = {DEXMILL_BINARY};
    for (const Words& part : {command, options, Words{"--server", server.url()}}) {
      words.insert(words.end(), part.begin(), part.end());
    }
    return {words, work.path()};
  }
  Process start_submit(const Endpoint& server, const Words& options) const {
    return start(server, {"submit", "in.dex", "-o", "out.dex"}, options);
  }
  // With no retries.
  Outcome submit(const Endpoint& server, Words options) const {
    options.insert(options.end(), {"--retry-for", "0"});
    return start_submit(server, options).wait();
  }
  Outcome batch(const Endpoint& server, const Words& options) const {
    return start(server, {"batch"}, options).wait();
  }

  const std::string dex = sample_dex();
  Folder work;
  Folder data;
};

TEST_F(Ci, SubmitSendsLabelsAndPrintsJson) {
  const TestServer server(data.path());
  const Words options = {
      "--json",    "--app", "a",          "--commit", "c&1",        "--branch", "fix/a b+c",
      "--variant", "paid",  "--deadline", "3600",     "--priority", "batch",    "--idempotency-key",
      "pipeline 7"};
  const Outcome first = submit(server, options);
  ASSERT_EQ(first.status, 0) << first.err;
  EXPECT_EQ(json_at(first.out, "/report"), json_at(read_text(work / "out.dex.report.json"), ""));
  EXPECT_EQ(json_at(first.out, "/mapping"), "out.dex.mapping.txt");
  EXPECT_EQ(json_at(first.out, "/fallback"), "null");

  const std::string job = server.get("/v1/jobs/" + json_at(first.out, "/job"));
  EXPECT_EQ(json_at(job, "/commit"), "c&1");
  EXPECT_EQ(json_at(job, "/branch"), "fix/a b+c");
  EXPECT_EQ(json_at(job, "/variant"), "paid");
  EXPECT_EQ(json_at(job, "/priority"), "batch");
  EXPECT_NE(json_at(job, "/deadline_at"), "null");
  EXPECT_EQ(json_at(submit(server, options).out, "/job"), json_at(job, "/id"));

  const Outcome refused = submit(server, {"--json", "--deadline", "soon"});
  EXPECT_EQ(refused.status, 2);
  EXPECT_THAT(json_at(refused.out, "/error"), HasSubstr("--deadline"));
  EXPECT_EQ(json_at(refused.out, "/output"), "null");
}

TEST_F(Ci, AKeyHoldsWhereverARunnerKeepsTheFiles) {
  const TestServer server(data.path());
  const auto run = [&](const std::string& input, const std::string& bytes) {
    write_text(work / input, bytes);
    write_text(work / "apps.csv", "app,input\na," + input);
    const Words options = {"--idempotency-key", "k", "--json"};
    return Words{json_at(start(server, {"submit", input, "-o", "out"}, options).wait().out, "/job"),
                 json_at(start(server, {"batch", "apps.csv"}, options).wait().out, "/batch")};
  };
  const Words first = run("first.dex", dex);
  EXPECT_THAT(first, testing::Each(testing::Ne("null")));
  EXPECT_EQ(run("second.dex", dex), first);
  EXPECT_THAT(run("first.dex", "other bytes"), testing::Each("null"));
}

TEST_F(Ci, SubmitOutlivesARestartWithOneJob) {
  const ReservedPort address;
  const server::ServerOptions options{.address = {"127.0.0.1", address.port}};
  auto server = std::make_unique<TestServer>(data.path(), options);
  server->hold_jobs(true);
  Process submitting = start_submit(address, {"--app", "a", "--build", "1", "--fallback", "copy"});
  server->wait_until_holding(1);
  server.reset();
  server = std::make_unique<TestServer>(data.path(), options);
  const Outcome outcome = submitting.wait();
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LT(read_text(work / "out.dex").size(), dex.size());
  EXPECT_EQ(json_at(server->get("/v1/apps/a/builds/1"), "/job_count"), "1");
}

TEST_F(Ci, FallbackLocalGivesWhatTheServerWould) {
  const ReservedPort down;
  EXPECT_EQ(submit(down, {}).status, 1);
  EXPECT_THAT(names_in(work.path()), ElementsAre("in.dex"));

  const Outcome local = submit(down, {"--fallback", "local", "--json"});
  EXPECT_EQ(local.status, 0);
  EXPECT_THAT(local.err, HasSubstr("optimizing here instead: no answer from"));
  EXPECT_EQ(json_at(local.out, "/fallback"), "local");
  const std::string bytes = read_text(work / "out.dex");
  EXPECT_EQ(submit(TestServer(data.path()), {}).status, 0);
  EXPECT_EQ(read_text(work / "out.dex"), bytes);
}

TEST_F(Ci, FallbackCopyKeepsTheInputAndItsMapping) {
  const CannedServer proxy({CannedServer::reply(502, "")});
  const std::string mapping = "shop.Cart -> Sample:\r\n";
  write_text(work / "mapping.txt", mapping);
  const Outcome copied = submit(proxy, {"--fallback", "copy", "--mapping", "mapping.txt"});
  EXPECT_EQ(copied.status, 0);
  EXPECT_THAT(copied.err, AllOf(HasSubstr("unoptimized copy"), HasSubstr("502 Bad Gateway")));
  EXPECT_EQ(read_text(work / "out.dex"), dex);
  EXPECT_EQ(read_text(work / "out.dex.mapping.txt"), mapping);
  const std::string report = read_text(work / "out.dex.report.json");
  EXPECT_EQ(json_at(report, "/unoptimized"), "true");
  EXPECT_EQ(json_at(report, "/dex_bytes/after"), std::to_string(dex.size()));
}

TEST_F(Ci, NothingFallsBackAfterARefusalOrAFailedJob) {
  TestServer server(data.path());
  const CannedServer busy({CannedServer::reply(429, "Retry-After: 5\r\n")});
  const std::string failed = R"({"id": "1", "state": "failed", "app": null, "build": null,
      "commit": null, "branch": null, "variant": null, "error": {"status": 503, "detail": "full"}})";
  const CannedServer failing({CannedServer::reply(200, ""), CannedServer::reply(202, "", failed)});
  EXPECT_EQ(submit(busy, {"--fallback", "copy"}).status, 1);
  EXPECT_EQ(submit(failing, {"--fallback", "copy"}).err, "dexmill: full\n");
  EXPECT_EQ(submit(server, {"--fallback", "copy", "--skip-pass", "nothing"}).status, 2);
  const Endpoint reader = server.make_token("shop", server::Role::kRead);
  EXPECT_THAT(submit(server, {"--fallback", "local"}).err, HasSubstr("Set DEXMILL_TOKEN"));
  EXPECT_THAT(submit(server, {"--fallback", "local", "--token", reader.token}).err,
              HasSubstr("needs the role submit"));
  EXPECT_THAT(names_in(work.path()), ElementsAre("in.dex"));
}

TEST_F(Ci, ABudgetHasItsOwnStatusAndNoCopyPassesIt) {
  const TestServer server(data.path());
  EXPECT_EQ(submit(server, {"--budget", "10"}).status, 3);
  EXPECT_TRUE(fs::exists(work / "out.dex"));
  EXPECT_EQ(submit(server, {"--budget", "1MB"}).status, 0);

  const ReservedPort down;
  EXPECT_EQ(submit(down, {"--budget", "1MB", "--fallback", "local"}).status, 0);
  EXPECT_EQ(submit(down, {"--budget", "10", "--fallback", "local"}).status, 3);
  EXPECT_EQ(
      submit(down, {"--app", "a", "--base", "1", "--budget", "+1MB", "--fallback", "local"}).status,
      3);
  EXPECT_EQ(submit(down, {"--budget", "1MB", "--fallback", "copy"}).status, 3);
}

TEST_F(Ci, ABatchGoesOnAfterAFailureAndEndsWithOneTable) {
  const TestServer server(data.path());
  write_text(work / "nightly/text.apk", "plain text");
  write_text(work / "nightly/apps.csv",
             "app,input,preset,branch\n"
             "lost,absent.apk\n"
             "good,../in.dex,shrink,main\n"
             "broken,text.apk\n"
             "plain,../in.dex\n"
             "new\n");
  const Outcome outcome = batch(server, {"nightly/apps.csv", "--preset", "none", "--build", "7"});
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("3 of 5 apps did not succeed"));
  for (const char* row : {"\nbroken +failed [^\n]*text.apk: ", "\ngood +succeeded [^\n]*-[0-9.]+%",
                          "\nlost +refused +line 2: nightly/absent.apk", "\nnew +refused ",
                          "\nplain +succeeded ", "\nTotal +2 of 5 "}) {
    EXPECT_THAT(outcome.out, ContainsRegex(row));
  }
  EXPECT_EQ(json_at(server.get("/v1/apps/good/builds/7"), "/branch"), "main");
  EXPECT_EQ(json_at(server.get("/v1/apps/plain/builds/7"), "/metrics/methods/rewritten"), "0");
}

TEST_F(Ci, ABatchRepeatsTheLatestInputOfEveryApp) {
  const TestServer server(data.path());
  EXPECT_EQ(batch(server, {"--all-apps"}).status, 2);
  server.finished_job(server.post_job("app=a", dex));
  server.finished_job(server.post_job("app=b&preset=none", dex));
  const Outcome outcome = batch(server, {"--all-apps", "--json"});
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(json_at(outcome.out, "/apps/0/metrics/methods/rewritten"), "1");
  EXPECT_EQ(json_at(outcome.out, "/apps/1/metrics/methods/rewritten"), "0");
  EXPECT_EQ(json_at(server.get("/v1/batches"), "/batches/0/id"), json_at(outcome.out, "/batch"));
  EXPECT_EQ(batch(server, {}).status, 2);
  EXPECT_EQ(batch(server, {"--all-apps", "--preset", "none"}).status, 2);
}

TEST_F(Ci, CtrlCCancelsABatch) {
  TestServer server(data.path());
  server.hold_jobs(true);
  write_text(work / "apps.csv", "app,input\na,in.dex\n");
  Process running = start(server, {"batch", "apps.csv"}, {});
  server.wait_until_holding(1);
  running.signal(SIGINT);
  EXPECT_EQ(running.wait().status, 130);
  EXPECT_EQ(json_at(server.get("/v1/batches"), "/batches/0/counts/cancelled"), "1");
}

}  // namespace
}  // namespace dexmill::harness
