// Tokens, TLS, the log, the metrics and the probes.
#include <gmock/gmock.h>

#include <sstream>

#include "api/client.h"
#include "storage/digest.h"
#include "tests/service/sockets.h"

namespace dexmill::harness {
namespace {

using server::Role;
using testing::AllOf;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;
using Words = std::vector<std::string>;

class Access : public testing::Test {
 protected:
  Outcome dexmill(Words arguments) const {
    arguments.insert(arguments.begin(), DEXMILL_BINARY);
    return Process(arguments, work.path()).wait();
  }

  // Makes NAME.pem and NAME.key.
  server::TlsFiles make_certificate(const std::string& name, const std::string& host) const {
    const Outcome made =
        Process({"openssl", "req", "-x509", "-newkey", "ec", "-pkeyopt", "ec_paramgen_curve:P-256",
                 "-noenc", "-subj", "/CN=" + name, "-addext", "subjectAltName=" + host, "-out",
                 name + ".pem", "-keyout", name + ".key"},
                work.path())
            .wait();
    EXPECT_EQ(made.status, 0) << made.err;
    return {work / (name + ".pem"), work / (name + ".key")};
  }

  Folder work;
  Folder data;
};

TEST_F(Access, TokensAreMadeAndRevokedBesideARunningServerWhichStaysClosed) {
  auto server = std::make_unique<TestServer>(data.path());
  EXPECT_EQ(json_at(server->get("/v1/whoami"), ""), R"({"team":"default","role":"admin"})");

  const Outcome made =
      dexmill({"token", "create", "--data", data.path(), "--team", "shop", "--note", "nightly CI"});
  const Endpoint shop{server->port, made.out.substr(0, made.out.find('\n'))};
  EXPECT_EQ(json_at(shop.get("/v1/whoami"), ""), R"({"team":"shop","role":"submit"})");
  EXPECT_EQ(shop.call("GET", "/v1/apps", "", {{"Host", "dexmill.invalid"}}).status, 200);
  EXPECT_EQ(server->call("GET", "/v1/apps").status, 401);

  const std::string id = names_in(data / "tokens").at(0);
  EXPECT_THAT(read_text(data / "tokens" / id), Not(HasSubstr(shop.token.substr(8))));
  EXPECT_THAT(dexmill({"token", "list", "--data", data.path()}).out,
              AllOf(HasSubstr(id + "  shop  submit"), HasSubstr("nightly CI")));
  EXPECT_EQ(dexmill({"token", "revoke", "--data", data.path(), id, "--team", "other"}).status, 2);
  EXPECT_EQ(dexmill({"token", "revoke", "--data", data.path(), shop.token}).status, 0);
  EXPECT_EQ(shop.call("GET", "/v1/apps").status, 401);

  server.reset();
  server = std::make_unique<TestServer>(data.path());
  EXPECT_EQ(server->call("GET", "/v1/apps").status, 401);
  fs::remove(data / "tokens");
  EXPECT_EQ(server->call("GET", "/v1/apps").status, 401);
}

TEST_F(Access, AnAdminManagesItsTeamsTokensFromAfar) {
  TestServer server(data.path());
  const Endpoint admin = server.make_token("shop", Role::kAdmin);
  const auto token = [&](const Endpoint& caller, Words arguments) {
    arguments.insert(arguments.begin(),
                     {"env", "DEXMILL_TOKEN=the-flag-wins", DEXMILL_BINARY, "token"});
    arguments.insert(arguments.end(), {"--server", caller.url(), "--token", caller.token + "\r\n"});
    return Process(arguments, work.path()).wait();
  };
  const std::string made = token(admin, {"create", "--role", "read", "--json"}).out;
  const Endpoint reader{server.port, json_at(made, "/token")};
  EXPECT_EQ(json_at(reader.get("/v1/whoami"), ""), R"({"team":"shop","role":"read"})");
  EXPECT_THAT(token(reader, {"list"}).err, HasSubstr("needs the role admin"));
  EXPECT_THAT(token(admin, {"list", "--json"}).out,
              AllOf(HasSubstr(json_at(made, "/id")), Not(HasSubstr(reader.token))));
  EXPECT_EQ(token(admin, {"revoke", "../dexmill-format"}).status, 2);
  EXPECT_EQ(token(admin, {"revoke", json_at(made, "/id")}).status, 0);
  EXPECT_EQ(reader.call("GET", "/v1/apps").status, 401);
}

TEST_F(Access, MistakesWithTokensNameTheRemedy) {
  const std::vector<std::pair<Words, std::string>> mistakes = {
      {{"token", "create", "--data", "d"}, "--team is required"},
      {{"token", "create", "--data", "d", "--team", "../a"}, "cannot be a team's name"},
      {{"token", "create", "--data", "d", "--team", "a", "--role", "anyone"}, "read, submit or"},
      {{"token", "create", "--data", "d", "--team", "a", "--note", "a\nb"}, "line break"},
      {{"token", "list", "--data", "d"}, "no such folder"},
      {{"token", "lst"}, "Did you mean \"list\"?"}};
  for (const auto& [arguments, message] : mistakes) {
    const Outcome outcome = dexmill(arguments);
    EXPECT_EQ(outcome.status, 2);
    EXPECT_THAT(outcome.err, HasSubstr(message));
  }
  EXPECT_THAT(names_in(work.path()), testing::IsEmpty());
}

// Without a socket, so that a broken guard could not make a test listen on the network.
TEST_F(Access, BeyondTheLoopbackAServerNeedsTokensAndTls) {
  const auto tokens = storage::open_file_token_store(data.path());
  const auto verdict = [&](const char* address, bool encrypted) {
    const Status status =
        server::check_exposure(must(server::parse_listen_address(address)), *tokens, encrypted);
    return status ? "fine" : status.error().message;
  };
  for (const char* address : {"localhost:80", "127.0.0.2:80", "[::1]:0"}) {
    EXPECT_EQ(verdict(address, false), "fine");
  }
  for (const char* address : {"0.0.0.0:80", "[::]:80", "192.0.2.1:80"}) {
    EXPECT_THAT(verdict(address, true), HasSubstr("listens only on this machine's loopback"));
  }
  EXPECT_FALSE(server::parse_listen_address("host.invalid:80"));

  const server::Gate gate(*tokens, {"0.0.0.0", 80});
  const server::Request local{"GET", "/v1/apps", {{"host", "localhost"}}};
  EXPECT_EQ(std::get<api::Problem>(must(gate.identify(local, Role::kRead))).status, 401);

  must(tokens->issue("shop", Role::kRead, ""));
  EXPECT_THAT(verdict("0.0.0.0:80", false), HasSubstr("--tls-cert"));
  EXPECT_EQ(verdict("0.0.0.0:80", true), "fine");
}

TEST_F(Access, SubmitAndCurlWorkOverTls) {
  TestServer server(data.path(), {.tls = make_certificate("ours", "IP:127.0.0.1")});
  const std::string token = server.make_token("shop", Role::kSubmit).token;
  const std::string url = fmt::format("https://127.0.0.1:{}", server.port);
  write_text(work / "in.dex", sample_dex());
  const Outcome submitted =
      Process({"env", "DEXMILL_SERVER=" + url, "DEXMILL_TOKEN=" + token, "DEXMILL_CA_FILE=ours.pem",
               DEXMILL_BINARY, "submit", "in.dex", "-o", "out.dex", "--json"},
              work.path())
          .wait();
  ASSERT_EQ(submitted.status, 0) << submitted.err;

  const std::string events = url + "/v1/jobs/" + json_at(submitted.out, "/job") + "/events";
  const Outcome curl =
      Process({"curl", "-sS", "--cacert", "ours.pem", "--oauth2-bearer", token, events},
              work.path())
          .wait();
  EXPECT_EQ(curl.status, 0) << curl.err;
  EXPECT_THAT(curl.out, HasSubstr("event: done"));
  EXPECT_THAT(server.call("GET", "/healthz").body, HasSubstr("Use https://"));
}

TEST_F(Access, TheClientTrustsOnlyTheRightCertificateAndDoesNotRetryAWrongOne) {
  const server::TlsFiles named = make_certificate("named", "DNS:localhost");
  const server::TlsFiles other = make_certificate("other", "DNS:localhost");
  const TestServer server(data.path(), {.tls = named});
  const auto outcome = [](const char* host, uint16_t port, const std::string& ca_file) {
    const api::ServerAccess access{fmt::format("https://{}:{}", host, port), "", ca_file, 0};
    const Result<std::string> reply = must(api::Client::make(access, {})).get("/healthz");
    EXPECT_TRUE(reply || reply.error().kind != ErrorKind::kUnavailable) << reply.error().message;
    return reply ? "fine" : reply.error().message;
  };
  EXPECT_EQ(outcome("localhost", server.port, named.certificate), "fine");
  EXPECT_THAT(outcome("127.0.0.1", server.port, named.certificate), HasSubstr("address mismatch"));
  EXPECT_THAT(outcome("localhost", server.port, other.certificate), HasSubstr("is not trusted"));
  EXPECT_THAT(outcome("localhost", server.port, ""), HasSubstr("--ca-file"));
  EXPECT_THAT(outcome("localhost", server.port, named.key), HasSubstr("no readable PEM file"));
  const TestServer plain(work / "plain");
  EXPECT_THAT(outcome("127.0.0.1", plain.port, named.certificate), HasSubstr("use http://"));
}

TEST_F(Access, ServeRefusesACertificateOrKeyThatItCannotUse) {
  make_certificate("a", "DNS:localhost");
  make_certificate("b", "DNS:localhost");
  const auto serve = [&](const char* certificate, const char* key) {
    return dexmill({"serve", "--data", data.path(), "--listen", "127.0.0.1:0", "--tls-cert",
                    certificate, "--tls-key", key})
        .err;
  };
  EXPECT_THAT(serve("absent.pem", "a.key"), HasSubstr("--tls-cert absent.pem: "));
  EXPECT_THAT(serve("a.pem", "b.key"), HasSubstr("--tls-key b.key: "));
}

TEST_F(Access, TheLogKeepsNamesAsTextAndTheMetricsNameNobody) {
  const std::string name = R"(=1+1","admin":"<b>/\)";
  std::string log;
  std::string token;
  {
    TestServer server(data.path(),
                      {.log = server::Log([&](std::string_view lines) { log += lines; })});
    const Endpoint shop = server.make_token("shop", Role::kSubmit);
    token = shop.token;
    const std::string encoded = api::percent_encode(name);
    shop.finished_job(shop.post_job(fmt::format("app={0}&build={0}", encoded), sample_dex()));
    const std::string digest = storage::digest_of(as_bytes("no package"));
    shop.call("PUT", "/v1/blobs/" + digest, "no package");
    shop.finished_job(shop.post_job(
        "", fmt::format(R"({{"input": {{"name": "two\nlines", "sha256": "{}"}}}})", digest)));
    shop.get("/v1/apps/" + encoded + "/builds");
    shop.call("GET", "/v1/apps?token=" + token);
    shop.call("BREW", "/\"\xFF");

    std::string metrics;
    wait_until([&] {
      metrics = shop.get("/metrics");
      return metrics.find("dexmill_job_run_seconds_count 2") != std::string::npos;
    });
    EXPECT_THAT(metrics, AllOf(HasSubstr(R"(dexmill_jobs_finished_total{state="failed"} 1)"),
                               HasSubstr(R"({method="POST",route="/v1/jobs",status="202"} 2)"),
                               HasSubstr("dexmill_jobs_queued 0"), Not(HasSubstr("shop")),
                               Not(HasSubstr("admin")), Not(HasSubstr("BREW"))));
  }
  EXPECT_THAT(log, Not(HasSubstr(token)));
  std::map<std::string, std::string> lines;  // By a job's state, or a request's method.
  std::istringstream stream(log);
  for (std::string line; std::getline(stream, line);) {
    lines[json_at(line, json_at(line, "/event") == "job" ? "/state" : "/method")] = line;
  }
  EXPECT_EQ(json_at(lines["succeeded"], "/app"), name);
  EXPECT_EQ(json_at(lines["succeeded"], "/team"), "shop");
  EXPECT_THAT(json_at(lines["failed"], "/error"), StartsWith("two\nlines: "));
  EXPECT_EQ(json_at(lines["POST"], "/status"), "202");
  EXPECT_EQ(json_at(lines["BREW"], "/path"), "/\"");
}

TEST_F(Access, ALogThatNobodyReadsDropsLinesAndSaysSo) {
  std::mutex blocked;
  std::string written;
  {
    const server::Log log([&](std::string_view lines) {
      const std::lock_guard lock(blocked);
      written += lines;
    });
    const std::lock_guard lock(blocked);
    const std::string text(1 << 20, 'x');
    for (int line = 0; line < 12; ++line) log.write("long", {{"text", text}});
  }
  EXPECT_NE(written.find(R"("event":"log_dropped","lines":)"), std::string::npos);
}

TEST_F(Access, ADrainingServerIsAliveButNotReady) {
  TestServer server(data.path());
  EXPECT_EQ(server.call("GET", "/readyz").status, 200);
  server.service().drain({});
  EXPECT_EQ(server.call("GET", "/readyz").status, 503);
  EXPECT_EQ(server.call("GET", "/healthz").status, 200);
}

}  // namespace
}  // namespace dexmill::harness
