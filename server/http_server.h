// HTTP/1.1 over Asio and Beast. One thread does all network I/O, and never waits for anything else.
#pragma once

#include <chrono>
#include <cstdint>
#include <memory>
#include <stop_token>

#include "server/http.h"
#include "server/loopback.h"
#include "support/result.h"

namespace dexmill::server {

struct HttpLimits {
  uint32_t header_bytes = 32 << 10;
  uint64_t body_bytes = uint64_t{4} << 30;  // The most that a zip without zip64 can be.
  // For a client to send its headers, and to send or take each 256 KiB of a body.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
};

class HttpServer {
 public:
  static Result<std::unique_ptr<HttpServer>> listen(const ListenAddress& address,
                                                    const HttpLimits& limits);
  // Closes the connections. No `wake` may be running.
  ~HttpServer();

  // With the port that the system chose, if it was asked for 0.
  ListenAddress address() const;

  // Serves until `stop`. Nothing of `handler` runs after this has returned.
  void run(const Handler& handler, const std::stop_token& stop);

 private:
  struct State;
  explicit HttpServer(const HttpLimits& limits);

  std::unique_ptr<State> state_;
};

}  // namespace dexmill::server
