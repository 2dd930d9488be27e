// What a server does by the clock: retention, and the nightly batch.
#pragma once

#include <chrono>
#include <optional>
#include <thread>

#include "scheduler/service/job_service.h"
#include "scheduler/service/retention.h"
#include "server/log.h"

namespace dexmill::server {

struct Chores {
  scheduler::RetentionPolicy retention;
  std::optional<std::chrono::minutes> nightly_start;  // After midnight in UTC.
};

// Does them at once and then every minute, until the thread is dropped.
[[nodiscard]] std::jthread start_housekeeper(const Chores& chores, scheduler::JobService& service,
                                             const scheduler::JobService::Parts& parts,
                                             const Log& log);

}  // namespace dexmill::server
