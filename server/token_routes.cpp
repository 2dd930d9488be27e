// Who the caller is, and the tokens of the caller's team.
#include "api/job_status.h"
#include "api/token_json.h"
#include "server/routes.h"

namespace dexmill::server {
namespace {

using storage::TokenStore;

Result<Action> who_am_i(const Call& call) {
  // Neither name can hold a character that JSON escapes.
  return Action(json_response(fmt::format("{{\"team\": \"{}\", \"role\": \"{}\"}}\n",
                                          call.caller.team, name_of(call.caller.role))));
}

Result<Action> post_token(TokenStore& tokens, const Call& call) {
  const Role role = TRY(storage::parse_role(call.parameter("role")));
  const std::string note = call.parameter("note");
  if (!note.empty()) TRY(api::check_name("note", note));
  const storage::IssuedToken token = TRY(tokens.issue(call.caller.team, role, note));
  return Action(json_response(api::token_to_json(token.record, token.secret), 201));
}

Result<Action> get_tokens(const TokenStore& tokens, const Call& call) {
  return Action(json_response(api::tokens_to_json(TRY(tokens.list(call.caller.team)))));
}

Result<Action> delete_token(TokenStore& tokens, const Call& call) {
  const storage::TokenRecord token = TRY(tokens.revoke(call.captures[0], call.caller.team));
  return Action(json_response(api::token_to_json(token)));
}

}  // namespace

void add_token_routes(std::vector<Route>& routes, TokenStore& tokens) {
  routes.push_back({"GET", "/v1/whoami", Role::kRead, who_am_i});
  routes.push_back({"POST",
                    "/v1/tokens",
                    Role::kAdmin,
                    std::bind_front(post_token, std::ref(tokens)),
                    {"role", "note"}});
  routes.push_back(
      {"GET", "/v1/tokens", Role::kAdmin, std::bind_front(get_tokens, std::cref(tokens))});
  routes.push_back(
      {"DELETE", "/v1/tokens/{id}", Role::kAdmin, std::bind_front(delete_token, std::ref(tokens))});
}

}  // namespace dexmill::server
