// Tokens as JSON, for /v1/tokens and `dexmill token`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "storage/token_store.h"
#include "support/result.h"

namespace dexmill::api {

// Shows the secret, unless that is empty. It never shows the digest.
std::string token_to_json(const storage::TokenRecord& token, std::string_view secret = {});
std::string tokens_to_json(const std::vector<storage::TokenRecord>& tokens);

}  // namespace dexmill::api
