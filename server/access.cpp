#include "server/access.h"

#include <strings.h>

namespace dexmill::server {
namespace {

using Identity = std::variant<Caller, api::Problem>;

// Empty if there is none.
std::string bearer_token(const Request& request) {
  constexpr std::string_view kScheme = "Bearer ";
  const std::string* header = request.header("authorization");
  if (header == nullptr || strncasecmp(header->c_str(), kScheme.data(), kScheme.size()) != 0) {
    return "";
  }
  return header->substr(std::min(header->find_first_not_of(' ', kScheme.size()), header->size()));
}

}  // namespace

Result<Identity> Gate::identify(const Request& request, Role needed) const {
  if (!needs_token_ && TRY(tokens_.ever_issued())) needs_token_ = true;
  if (!needs_token_) {
    if (std::optional<api::Problem> problem = foreign_request_problem(request)) {
      return Identity(*std::move(problem));
    }
  }
  if (needed == Role::kAnyone) return Identity(Caller());
  if (!needs_token_) return Identity(Caller{std::string(storage::kDefaultTeam), Role::kAdmin});

  const std::string secret = bearer_token(request);
  if (secret.empty()) {
    return Identity(api::Problem{401,
                                 "this server needs a token. Set DEXMILL_TOKEN, or send the header "
                                 "\"Authorization: Bearer TOKEN\"."});
  }
  const std::optional<storage::TokenRecord> token = TRY(tokens_.authenticate(secret));
  if (!token) {
    return Identity(api::Problem{
        401, "the token is unknown or revoked. An admin makes one with `dexmill token create`."});
  }
  return Identity(Caller{token->team, token->role, token->id()});
}

Status check_exposure(const ListenAddress& address, const storage::TokenStore& tokens,
                      bool encrypted) {
  if (address.is_loopback()) return {};
  if (!TRY(tokens.ever_issued())) {
    return Error::bad_input(
        "--listen {}: without tokens the server listens only on this machine's loopback. Use "
        "127.0.0.1:{}, or first make a token with `dexmill token create --data DIR --team NAME`.",
        address.authority(), address.port);
  }
  if (encrypted) return {};
  return Error::bad_input(
      "--listen {}: tokens would cross the network unencrypted. Give --tls-cert and --tls-key, or "
      "--plain-http if a proxy in front does TLS.",
      address.authority());
}

}  // namespace dexmill::server
