// The HTTP server by itself, and the client's retries.
#include <gmock/gmock.h>

#include <atomic>
#include <future>
#include <latch>

#include "api/client.h"
#include "storage/digest.h"
#include "tests/service/sockets.h"

namespace dexmill::harness {
namespace {

using namespace std::chrono_literals;
using server::Action;
using server::Response;
using server::Stream;
using testing::AllOf;
using testing::Each;
using testing::EndsWith;
using testing::HasSubstr;
using testing::SizeIs;
using testing::StartsWith;

class HttpOnly : public Endpoint {
 public:
  explicit HttpOnly(std::function<Result<Action>(server::Exchange&)> handle,
                    const server::HttpLimits& limits = {})
      : http_(must(server::HttpServer::listen({"127.0.0.1", 0}, {}, limits))),
        thread_([this, handle = std::move(handle)](const std::stop_token& stop) {
          http_->run({handle, [](const server::Exchange&) {}}, stop);
        }) {
    port = http_->address().port;
  }

  size_t connections() const { return http_->connections(); }
  void stop() { thread_ = {}; }

 private:
  std::unique_ptr<server::HttpServer> http_;
  std::jthread thread_;
};

// Counts the watches that are held, and never wakes them.
server::StartWatch counted_watch(std::atomic<int>& watches) {
  return [&watches](const std::function<void()>&) {
    ++watches;
    return std::shared_ptr<const void>(&watches, [&watches](const void*) { --watches; });
  };
}

Result<Response> empty_response() { return Response(); }
Result<Stream::Piece> no_event() { return Stream::Piece(); }

TEST(Http, AStreamLosesNoWakeAndEndsWithItsLastPiece) {
  std::function<void()> wake;
  int count = 0;
  const HttpOnly server([&](server::Exchange&) {
    return Action(Stream{1h,
                         [&](std::function<void()> given) {
                           wake = std::move(given);
                           return nullptr;
                         },
                         [&] {
                           wake();  // While the connection is not asleep.
                           ++count;
                           const std::string event = server::server_sent_event("n", "a\nb\n");
                           return Stream::Piece{count == 2 ? "" : event, count == 3};
                         }});
  });
  const api::HttpReply reply = server.call("GET", "/");
  EXPECT_EQ(reply.header("content-type"), "text/event-stream");
  EXPECT_EQ(reply.body, "event: n\ndata: a\ndata: b\n\nevent: n\ndata: a\ndata: b\n\n");
  wake = nullptr;
}

TEST(Http, AClientThatLeavesEndsItsWaitOrStream) {
  std::atomic<int> watches = 0;
  const HttpOnly server([&](server::Exchange& exchange) {
    return exchange.request.target == "/wait"
               ? Action(server::Wait{1h, counted_watch(watches), empty_response})
               : Action(Stream{1h, counted_watch(watches), no_event});
  });
  {
    const Socket waiting = Socket::connect_to(server);
    const Socket listening = Socket::connect_to(server);
    waiting.send("GET /wait HTTP/1.1\r\n\r\n");
    listening.send("GET /events HTTP/1.1\r\n\r\n");
    wait_until([&] { return watches == 2; });
  }
  wait_until([&] { return server.connections() == 0; });
  EXPECT_EQ(watches, 0);
}

TEST(Http, StoppingAnswersThoseWhoWait) {
  std::atomic<int> watches = 0;
  HttpOnly server(
      [&](server::Exchange&) {
        return Action(server::Wait{1h, counted_watch(watches), empty_response});
      },
      {.grace = 1h});
  const Socket client = Socket::connect_to(server);
  client.send("GET / HTTP/1.1\r\n\r\n");
  wait_until([&] { return watches == 1; });
  server.stop();
  EXPECT_THAT(client.receive(), AllOf(StartsWith("HTTP/1.1 200"), HasSubstr("Connection: close")));
}

TEST(Http, AClientThatDoesNotReadIsDropped) {
  std::atomic<int> watches = 0;
  std::atomic<bool> started = false;
  const auto endless = [&] {
    started = true;
    return Stream::Piece{std::string(1 << 20, ':')};
  };
  const HttpOnly server(
      [&](server::Exchange&) {
        return Action(Stream{0s, counted_watch(watches), endless});
      },
      {.patience = 1s});
  const Socket client = Socket::connect_to(server);
  client.send("GET / HTTP/1.1\r\n\r\n");
  wait_until([&] { return started && server.connections() == 0; });
  EXPECT_EQ(watches, 0);
}

TEST(Http, AReadIsAnsweredWhileEveryWriteIsStuck) {
  std::latch disk(1);
  const HttpOnly server([&](server::Exchange& exchange) {
    if (exchange.request.method != "GET") disk.wait();
    return Action(Response());
  });
  std::vector<std::future<api::HttpReply>> writes(20);
  for (auto& write : writes) {
    write = std::async(std::launch::async, [&] { return server.call("POST", "/"); });
  }
  wait_until([&] { return server.connections() == writes.size(); });
  EXPECT_EQ(server.call("GET", "/").status, 200);
  disk.count_down();
}

TEST(Http, ANameInAHeaderStaysText) {
  const std::string name = "a\"; b=../ä\\\r\nSet-Cookie: c";
  const HttpOnly server([&](server::Exchange&) {
    return Action(Response{
        .headers = {{"Content-Disposition", server::attachment_header(name)}, {"Plain", name}}});
  });
  const api::HttpReply reply = server.call("GET", "/");
  EXPECT_EQ(reply.header("Set-Cookie"), "");
  EXPECT_THAT(reply.headers.at("Plain"), EndsWith("ä\\Set-Cookie: c"));
  EXPECT_EQ(reply.header("Content-Disposition"),
            "attachment; filename=\"a__ b=..______Set-Cookie: c\"; "
            "filename*=UTF-8''a%22%3B%20b%3D.._%C3%A4___Set-Cookie%3A%20c");
}

class Retries : public testing::Test {
 protected:
  api::Client client_of(const Endpoint& server, double retry_seconds = 3600) {
    return must(api::Client::make({.url = server.url(), .retry_seconds = retry_seconds}, {},
                                  [this](const Error&, double pause) { pauses.push_back(pause); }));
  }

  std::vector<double> pauses;
};

TEST_F(Retries, APostWhoseReplyIsLostIsRepeatedWithItsKeyAndLongerPauses) {
  const CannedServer server({"", CannedServer::reply(502, "", "<html>"),
                             CannedServer::reply(503, ""), CannedServer::reply(202, "", "done")});
  const api::Client client = client_of(server);
  EXPECT_EQ(must(client.create("/v1/jobs", "{}")), "done");
  const std::vector<std::string> requests = server.requests();
  EXPECT_THAT(requests, AllOf(SizeIs(4), Each(requests[0]), Each(HasSubstr("Idempotency-Key: "))));
  ASSERT_EQ(pauses.size(), 3);
  EXPECT_LT(pauses[0], pauses[2]);

  must(client.create("/v1/jobs", "{}"));
  EXPECT_NE(server.requests().back(), requests[0]);
}

TEST_F(Retries, RetryAfterIsHonouredOrElseEndsTheCall) {
  const CannedServer server(
      {CannedServer::reply(429, "retry-after: 1\r\n"),
       CannedServer::reply(429, "Retry-After: 7200\r\n"),
       CannedServer::reply(503, "Retry-After: Fri, 01 Jan 2100 00:00:00 GMT\r\n")});
  EXPECT_EQ(client_of(server).get("/").error().kind, ErrorKind::kBusy);
  EXPECT_EQ(client_of(server).get("/").error().kind, ErrorKind::kUnavailable);
  EXPECT_THAT(pauses, testing::ElementsAre(testing::Ge(1.0)));
  EXPECT_THAT(server.requests(), SizeIs(3));
}

TEST_F(Retries, ARefusalIsNotRepeated) {
  for (const unsigned status : {400, 401, 403, 404, 409, 413, 500}) {
    const CannedServer server({CannedServer::reply(status, "", R"({"detail": "no"})")});
    EXPECT_EQ(client_of(server).get("/").error().message, "no");
    EXPECT_THAT(server.requests(), SizeIs(1));
  }
}

TEST_F(Retries, ADownloadThatIsCutGoesOnAndADamagedOneFails) {
  const std::string bytes = std::string(400'000, 'a') + std::string(400'000, 'b');
  const std::string whole = CannedServer::reply(200, "", bytes);
  const CannedServer server({whole.substr(0, 600'000), whole, CannedServer::reply(200, "", "x")});
  storage::JobRecord job{.id = "1"};
  job.artifact = storage::digest_of(as_bytes(bytes));
  std::string received;
  const auto sink = [&](Bytes piece) {
    received += as_text(piece);
    return Status();
  };
  must(client_of(server).download(job, api::kArtifact, sink));
  EXPECT_TRUE(received == bytes);
  EXPECT_THAT(client_of(server).download(job, api::kArtifact, sink).error().message,
              HasSubstr("arrived damaged"));
}

}  // namespace
}  // namespace dexmill::harness
