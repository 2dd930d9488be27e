// Bare sockets on the loopback, to play a client or a server that misbehaves.
#pragma once

#include <cstdint>
#include <mutex>
#include <string>
#include <string_view>
#include <thread>
#include <vector>

#include "tests/service/harness.h"

namespace dexmill::harness {

class Socket {
 public:
  explicit Socket(int descriptor);
  Socket(const Socket&) = delete;
  ~Socket();
  static Socket connect_to(const Endpoint& server);

  int descriptor() const { return descriptor_; }
  void send(std::string_view bytes) const;
  // All that comes until it holds `end`, or until the other side closes.
  std::string receive(std::string_view end = {}) const;

 private:
  int descriptor_;
};

// Refuses connections. No other test gets this port, but a server that asks for it does.
class ReservedPort : public Endpoint {
 public:
  ReservedPort();

 protected:
  Socket socket_;
};

// Answers each request with the next of `replies`, and hangs up. It repeats the last.
class CannedServer : public ReservedPort {
 public:
  explicit CannedServer(std::vector<std::string> replies);
  ~CannedServer();

  static std::string reply(unsigned status, std::string_view headers, std::string_view body = {});
  // The head of each request so far.
  std::vector<std::string> requests() const;

 private:
  mutable std::mutex mutex_;
  std::vector<std::string> requests_;
  std::jthread thread_;
};

}  // namespace dexmill::harness
