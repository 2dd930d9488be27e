#include "api/token_json.h"

#include "api/describe.h"

namespace dexmill::api {
namespace {

json::object describe(const storage::TokenRecord& token) {
  return {{"id", token.id()},
          {"team", token.team},
          {"role", name_of(token.role)},
          {"note", token.note},
          {"created_at", time_or_null(token.created_at)}};
}

}  // namespace

std::string token_to_json(const storage::TokenRecord& token, std::string_view secret) {
  json::object out = describe(token);
  if (!secret.empty()) out["token"] = secret;
  return to_text(out);
}

std::string tokens_to_json(const std::vector<storage::TokenRecord>& tokens) {
  json::array items;
  for (const storage::TokenRecord& token : tokens) items.push_back(describe(token));
  return to_text(json::object{{"tokens", std::move(items)}});
}

}  // namespace dexmill::api
