#include "storage/token_store.h"

#include <algorithm>
#include <array>

#include "storage/digest.h"
#include "storage/job_record.h"
#include "support/temporary_file.h"

namespace dexmill::storage {
namespace {

constexpr std::array<std::string_view, 4> kRoleNames = {"anyone", "read", "submit", "admin"};
constexpr size_t kIdDigits = 16;
constexpr std::string_view kSecretPrefix = "dexmill_";  // For scanners that look for leaks.

bool is_id(std::string_view text) {
  return text.size() == kIdDigits && text.find_first_not_of("0123456789abcdef") == text.npos;
}

}  // namespace

std::string_view name_of(Role role) { return kRoleNames.at(static_cast<size_t>(role)); }

Result<Role> parse_role(std::string_view name) {
  for (const Role role : {Role::kRead, Role::kSubmit, Role::kAdmin}) {
    if (name == name_of(role)) return role;
  }
  return Error::bad_input("there is no role \"{}\". Give read, submit or admin.", name);
}

Status check_team(std::string_view team) {
  constexpr size_t kMaxBytes = 63;
  if (!team.empty() && team.size() <= kMaxBytes &&
      team.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789-_") == team.npos) {
    return {};
  }
  return Error::bad_input(
      "\"{}\" cannot be a team's name. Give 1 to {} lower-case letters, digits, - and _.", team,
      kMaxBytes);
}

std::string TokenRecord::id() const { return digest.substr(0, kIdDigits); }

Result<IssuedToken> TokenStore::issue(const std::string& team, Role role, const std::string& note) {
  TRY(check_team(team));
  // 192 random bits cannot be searched, so a plain hash needs neither salt nor stretching.
  std::string secret = std::string(kSecretPrefix) + random_name() + random_name() + random_name();
  TokenRecord record{team, role, note, digest_of(as_bytes(secret)), now()};
  TRY(put(record));
  return IssuedToken{std::move(record), std::move(secret)};
}

Result<std::optional<TokenRecord>> TokenStore::authenticate(std::string_view secret) const {
  const TokenRecord claimed{.digest = digest_of(as_bytes(secret))};
  std::optional<TokenRecord> token = TRY(get(claimed.id()));
  if (token && token->digest != claimed.digest) token.reset();
  return token;
}

Result<std::vector<TokenRecord>> TokenStore::list(std::string_view team) const {
  std::vector<TokenRecord> tokens;
  for (const std::string& id : TRY(ids())) {
    if (!is_id(id)) continue;
    std::optional<TokenRecord> token = TRY(get(id));
    if (token && (team.empty() || token->team == team)) tokens.push_back(*std::move(token));
  }
  std::ranges::sort(tokens, {}, [](const TokenRecord& token) {
    return std::tie(token.created_at, token.digest);
  });
  return tokens;
}

Result<TokenRecord> TokenStore::revoke(std::string_view id, std::string_view team) {
  // A token that has leaked is known by its secret.
  std::optional<TokenRecord> token;
  if (id.starts_with(kSecretPrefix)) token = TRY(authenticate(id));
  if (is_id(id)) token = TRY(get(std::string(id)));
  if (!token || (!team.empty() && token->team != team)) {
    return Error::of(ErrorKind::kNotFound,
                     "there is no such token. `dexmill token list` shows their ids.");
  }
  TRY(erase(token->id()));
  return *std::move(token);
}

}  // namespace dexmill::storage
