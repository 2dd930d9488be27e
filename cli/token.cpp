// `dexmill token`. The folder and the server give the same JSON, which is then printed alike.
#include <filesystem>

#include "api/json.h"
#include "api/table.h"
#include "api/token_json.h"
#include "cli/commands.h"
#include "storage/token_store.h"

namespace dexmill::cli {
namespace {

namespace json = api::json;

Result<std::string> ask_server(const TokenArguments& arguments, const std::string& method,
                               const std::string& target) {
  if (arguments.server.token.empty() || !arguments.team.empty()) {
    return Error::bad_input(
        "give --data with the server's folder. Or, for the tokens of your own team, set "
        "DEXMILL_TOKEN to an admin's token and leave out --team.");
  }
  api::ServerAccess once = arguments.server;
  if (method != "GET") once.retry_seconds = 0;  // A reply that was lost may have taken effect.
  return TRY(api::Client::make(once, {})).call(method, target);
}

Result<std::unique_ptr<storage::TokenStore>> open_existing(const std::string& data) {
  std::error_code ignored;
  if (std::filesystem::is_directory(data, ignored)) return storage::open_file_token_store(data);
  return Error::bad_input("--data {}: there is no such folder. Give the server's.", data);
}

Result<std::string> created(const TokenArguments& arguments) {
  const storage::Role role = TRY(storage::parse_role(arguments.role).within("--role"));
  if (!arguments.note.empty()) TRY(api::check_name("--note", arguments.note));
  if (arguments.data.empty()) {
    return ask_server(arguments, "POST",
                      fmt::format("/v1/tokens?role={}&note={}", arguments.role,
                                  api::percent_encode(arguments.note)));
  }
  if (arguments.team.empty()) {
    return Error::bad_input(
        "--team is required. What was submitted without a token belongs to the team \"{}\".",
        storage::kDefaultTeam);
  }
  const auto tokens = storage::open_file_token_store(arguments.data);
  const storage::IssuedToken token = TRY(tokens->issue(arguments.team, role, arguments.note));
  return api::token_to_json(token.record, token.secret);
}

Result<std::string> listed(const TokenArguments& arguments) {
  if (arguments.data.empty()) return ask_server(arguments, "GET", "/v1/tokens");
  const auto tokens = TRY(open_existing(arguments.data));
  return api::tokens_to_json(TRY(tokens->list(arguments.team)));
}

Result<std::string> revoked(const TokenArguments& arguments) {
  if (arguments.data.empty()) {
    return ask_server(arguments, "DELETE", "/v1/tokens/" + api::percent_encode(arguments.id));
  }
  const auto tokens = TRY(open_existing(arguments.data));
  return api::token_to_json(TRY(tokens->revoke(arguments.id, arguments.team)));
}

std::string text_at(const json::value& token, std::string_view key) {
  return std::string(token.at(key).as_string());
}

std::string summary_of(const json::value& token) {
  return fmt::format("the {} token {} of team {}", text_at(token, "role"), text_at(token, "id"),
                     text_at(token, "team"));
}

Status print(const TokenArguments& arguments, const std::string& reply,
             void (*for_people)(const json::value&)) {
  if (arguments.json) {
    fmt::print("{}", reply);
  } else {
    for_people(TRY(api::parse_json(reply)));
  }
  return {};
}

}  // namespace

Status create_token(const TokenArguments& arguments) {
  return print(arguments, TRY(created(arguments)), [](const json::value& token) {
    fmt::print(stderr, "Made {}. Keep it now: it cannot be shown again.\n", summary_of(token));
    fmt::print("{}\n", text_at(token, "token"));
  });
}

Status list_tokens(const TokenArguments& arguments) {
  return print(arguments, TRY(listed(arguments)), [](const json::value& reply) {
    api::Table table{{{"ID"}, {"TEAM"}, {"ROLE"}, {"CREATED"}, {"NOTE"}}};
    for (const json::value& token : reply.at("tokens").as_array()) {
      table.rows.push_back({text_at(token, "id"), text_at(token, "team"), text_at(token, "role"),
                            text_at(token, "created_at"), text_at(token, "note")});
    }
    fmt::print("{}", table.to_plain_text());
  });
}

Status revoke_token(const TokenArguments& arguments) {
  return print(arguments, TRY(revoked(arguments)),
               [](const json::value& token) { fmt::print("Revoked {}.\n", summary_of(token)); });
}

}  // namespace dexmill::cli
