// Decides who a request comes from, and whether they may make it.
#pragma once

#include <atomic>
#include <string>
#include <variant>

#include "api/problem.h"
#include "server/http.h"
#include "server/loopback.h"
#include "storage/token_store.h"
#include "support/result.h"

namespace dexmill::server {

using storage::Role;

struct Caller {
  std::string team;  // Empty on a route for anyone.
  Role role = Role::kAnyone;
  std::string token_id;  // Empty on a server without tokens.
};

// Safe on any thread. It asks the store each time, so a change of tokens holds at once.
class Gate {
 public:
  Gate(const storage::TokenStore& tokens, const ListenAddress& address)
      : tokens_(tokens), needs_token_(!address.is_loopback()) {}

  // The caller, whose role may be less than `needed`, or why there is none.
  Result<std::variant<Caller, api::Problem>> identify(const Request& request, Role needed) const;

 private:
  const storage::TokenStore& tokens_;
  mutable std::atomic<bool> needs_token_;  // Never becomes false again.
};

// Refuses to listen beyond the loopback without tokens, or without TLS here or in a proxy.
Status check_exposure(const ListenAddress& address, const storage::TokenStore& tokens,
                      bool encrypted);

}  // namespace dexmill::server
