// One HTTP request on a connection of its own. It is made with Beast, not libcurl, whose thirty
// shared libraries would cost every run of dexmill 2.5 ms.
#pragma once

#include <chrono>
#include <functional>
#include <map>
#include <stop_token>
#include <string>

#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::api {

struct HttpCall {
  std::string host;  // As in a URL, so an IPv6 address has its brackets.
  uint16_t port = 0;
  std::string method;
  std::string target;
  std::map<std::string, std::string> headers;
  Bytes body;
  // If set, this gets the body of a 200 reply piece by piece, and `HttpReply::body` stays empty.
  std::function<Status(Bytes)> sink;
  std::function<void(double fraction)> on_progress;  // Of `body`, or of what `sink` gets.
  std::chrono::seconds patience{90};                 // For each step.
  std::stop_token cancel;
  bool tls = false;
  std::string ca_file;  // The certificates to trust. Empty for the system's.
};

struct HttpReply {
  unsigned status = 0;
  std::map<std::string, std::string> headers;
  std::string body;

  // In any letter case, as proxies change it. Empty if it is absent.
  std::string_view header(std::string_view name) const;
};

// Any status is a success here. kUnavailable means that the server is down or out of reach.
Result<HttpReply> perform(const HttpCall& call);

}  // namespace dexmill::api
