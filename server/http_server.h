// HTTP/1.1 over Asio and Beast. One thread does all network I/O, and never waits for anything else.
#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>

#include "server/http.h"
#include "server/loopback.h"
#include "support/result.h"

namespace dexmill::server {

struct HttpLimits {
  uint32_t header_bytes = 32 << 10;
  uint64_t body_bytes = uint64_t{4} << 30;  // The most that a zip without zip64 can be.
  // For a client to shake hands, to send its headers, and to send or take each 256 KiB of a body.
  std::chrono::milliseconds patience = std::chrono::seconds(30);
  // For the replies that are under way when the server stops.
  std::chrono::milliseconds grace = std::chrono::seconds(5);
};

// In PEM.
struct TlsFiles {
  std::string certificate;  // With its chain.
  std::string key;
};

struct HttpService {
  // Runs on a worker thread. It fills in what it learns of the exchange.
  std::function<Result<Action>(Exchange&)> handle;
  // Runs on the network thread, when the reply has been sent or cut short.
  std::function<void(const Exchange&)> on_reply;
};

class HttpServer {
 public:
  static Result<std::unique_ptr<HttpServer>> listen(const ListenAddress& address,
                                                    const std::optional<TlsFiles>& tls,
                                                    const HttpLimits& limits);
  // Closes the connections. No `wake` may be running.
  ~HttpServer();

  // With the port that the system chose, if it was asked for 0.
  ListenAddress address() const;
  // Safe on any thread.
  size_t connections() const;

  // Serves until `stop`, then ends every Wait and Stream and finishes the replies under way.
  // Nothing of `service` runs after this has returned.
  void run(const HttpService& service, const std::stop_token& stop);

 private:
  struct State;
  explicit HttpServer(const HttpLimits& limits);

  std::unique_ptr<State> state_;
};

}  // namespace dexmill::server
