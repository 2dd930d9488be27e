#include "server/parameters.h"

#include "support/number.h"

namespace dexmill::server {

Result<storage::PageRequest> page_of(const Call& call) {
  constexpr size_t kMaxItems = 1000;
  storage::PageRequest page{.cursor = call.parameter("cursor")};
  if (call.parameters.contains("limit")) {
    page.limit = TRY(parse_number<size_t>(call.parameter("limit"), 1, kMaxItems).within("limit"));
  }
  return page;
}

Result<std::optional<std::chrono::duration<double>>> wait_of(const Call& call) {
  constexpr double kMaxSeconds = 3600;
  std::optional<std::chrono::duration<double>> wait;
  if (call.parameters.contains("wait")) {
    wait.emplace(TRY(parse_number(call.parameter("wait"), 0.0, kMaxSeconds).within("wait")));
  }
  return wait;
}

Result<scheduler::Origin> origin_of(const Call& call) {
  scheduler::Origin origin{call.caller.team};
  if (const std::string* key = call.request.header("idempotency-key")) {
    TRY(api::check_name("Idempotency-Key", *key));
    origin.key = *key;
  }
  return origin;
}

}  // namespace dexmill::server
