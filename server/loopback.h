// A server without tokens may be reached only by programs on its own machine. That excludes web
// pages, which a browser on this machine would otherwise let in.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "api/problem.h"
#include "server/http.h"
#include "support/result.h"

namespace dexmill::server {

struct ListenAddress {
  std::string ip;  // Numeric, without brackets.
  uint16_t port = 0;
  bool tls = false;

  std::string authority() const;
  std::string url() const;
  bool is_loopback() const;
};

// Takes HOST:PORT, where HOST is `localhost` or an IP address.
Result<ListenAddress> parse_listen_address(std::string_view text);

// Checks Host, against DNS rebinding, and Origin, against requests from other sites' pages.
std::optional<api::Problem> foreign_request_problem(const Request& request);

}  // namespace dexmill::server
