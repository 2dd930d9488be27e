// Limits how many jobs each team may submit in any hour.
#pragma once

#include <chrono>
#include <cstdint>
#include <deque>
#include <map>
#include <string>

#include "storage/job_store.h"
#include "support/result.h"

namespace dexmill::scheduler {

// It starts from the journal, so a restart gives no team a new hour. Calls must not overlap.
class HourlyQuota {
 public:
  // Zero is no limit.
  HourlyQuota(const storage::JobStore& journal, unsigned limit)
      : journal_(journal), limit_(limit) {}

  // How long from `time` until the team may submit `count` jobs, which is at most the limit.
  Result<std::chrono::seconds> wait_for(const std::string& team, size_t count, uint64_t time);
  void spend(const storage::JobRecord& job);  // Once it is in the journal.

 private:
  const storage::JobStore& journal_;
  unsigned limit_;
  std::map<std::string, std::deque<uint64_t>> times_;  // Of up to `limit_` jobs, newest first.
};

}  // namespace dexmill::scheduler
