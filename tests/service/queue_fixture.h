// A server in this process, for the tests of its queue.
#pragma once

#include <gmock/gmock.h>

#include "storage/digest.h"
#include "tests/service/harness.h"

namespace dexmill::harness {

class QueueFixture : public testing::Test {
 protected:
  QueueFixture() { restart(); }

  template <class... More>
  void restart(const server::ServerOptions& options = {}, const More&... more) {
    server.reset();
    server = std::make_unique<TestServer>(data.path(), options, more...);
  }

  static std::string upload(const Endpoint& to, std::string_view bytes) {
    const std::string path = "/v1/blobs/" + storage::digest_of(as_bytes(bytes));
    return json_at(to.call("PUT", path, bytes).body, "/sha256");
  }

  static void expect_refusal(const api::HttpReply& reply, unsigned status,
                             const std::string& detail) {
    EXPECT_EQ(reply.status, status) << reply.body;
    EXPECT_THAT(json_at(reply.body, "/detail"), testing::HasSubstr(detail));
  }

  std::string end_of(const std::string& id) const {
    return json_at(server->finished_job(id), "/state");
  }
  std::string error_of(const std::string& id) const {
    return json_at(server->finished_job(id), "/error/detail");
  }

  const std::string dex = sample_dex();
  Folder data;
  std::unique_ptr<TestServer> server;
};

}  // namespace dexmill::harness
