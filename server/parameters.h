// What several routes read from a request.
#pragma once

#include <chrono>
#include <optional>

#include "scheduler/service/job_service.h"
#include "server/router.h"
#include "storage/page.h"
#include "support/result.h"

namespace dexmill::server {

// From `limit` and `cursor`.
Result<storage::PageRequest> page_of(const Call& call);
// From `wait`.
Result<std::optional<std::chrono::duration<double>>> wait_of(const Call& call);
// The caller's team, and the Idempotency-Key.
Result<scheduler::Origin> origin_of(const Call& call);

}  // namespace dexmill::server
