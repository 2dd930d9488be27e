// The batch that a server runs each day by itself.
#pragma once

#include <chrono>
#include <cstdint>
#include <string_view>
#include <vector>

#include "scheduler/service/batches.h"
#include "support/result.h"

namespace dexmill::scheduler {

// HH:MM, as the time since midnight.
Result<std::chrono::minutes> parse_time_of_day(std::string_view text);

// If `time` is past `start` on its day in UTC, submits a batch of all apps for each team that has
// not had that day's. Gives the new batches.
Result<std::vector<storage::BatchRecord>> start_nightly_batches(std::chrono::minutes start,
                                                                uint64_t time,
                                                                const Batches& batches,
                                                                const storage::JobStore& journal);

}  // namespace dexmill::scheduler
