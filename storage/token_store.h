// Who may call the server. A token's secret is never stored, only its SHA-256.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::storage {

// Each may do what those before it may. No token has kAnyone, which is a caller without one.
enum class Role : uint8_t { kAnyone, kRead, kSubmit, kAdmin };

std::string_view name_of(Role role);
Result<Role> parse_role(std::string_view name);

// Owns whatever is sent to a server that has no tokens.
inline constexpr std::string_view kDefaultTeam = "default";

// Whatever passes is safe as a file name, and as a part of a key.
Status check_team(std::string_view team);

struct TokenRecord {
  std::string team;
  Role role = Role::kRead;
  std::string note;  // For people. One line.
  std::string digest;
  uint64_t created_at = 0;  // Milliseconds since 1970.

  std::string id() const;
};

struct IssuedToken {
  TokenRecord record;
  std::string secret;
};

// Safe on any thread. A change is durable, and seen by every process, once its call has returned.
class TokenStore {
 public:
  virtual ~TokenStore() = default;

  Result<IssuedToken> issue(const std::string& team, Role role, const std::string& note);
  // Nothing if `secret` is no token's.
  Result<std::optional<TokenRecord>> authenticate(std::string_view secret) const;
  // These two see only the tokens of `team`, unless that is empty.
  Result<std::vector<TokenRecord>> list(std::string_view team) const;  // Oldest first.
  Result<TokenRecord> revoke(std::string_view id, std::string_view team);

  // True from the first token on, even when all are revoked.
  virtual Result<bool> ever_issued() const = 0;

 private:
  // An id is hexadecimal.
  virtual Status put(const TokenRecord& token) = 0;
  virtual Result<std::optional<TokenRecord>> get(const std::string& id) const = 0;
  virtual Result<std::vector<std::string>> ids() const = 0;
  virtual Status erase(const std::string& id) = 0;
};

// One file for each token, in tokens/ of a data folder. It takes no lock, so that `dexmill token`
// works beside a running server.
std::unique_ptr<TokenStore> open_file_token_store(const std::filesystem::path& data_folder);

}  // namespace dexmill::storage
