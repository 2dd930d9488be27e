#include "scheduler/service/quota.h"

namespace dexmill::scheduler {

Result<std::chrono::seconds> HourlyQuota::wait_for(const std::string& team, size_t count,
                                                   uint64_t time) {
  using namespace std::chrono_literals;
  if (limit_ == 0) return 0s;
  if (!times_.contains(team)) {
    const storage::Page<storage::JobRecord> latest = TRY(journal_.jobs(team, {.limit = limit_}));
    std::deque<uint64_t>& times = times_[team];
    for (const storage::JobRecord& job : latest.items) times.push_back(job.created_at);
  }
  const std::deque<uint64_t>& times = times_[team];
  if (times.size() + count <= limit_) return 0s;
  const std::chrono::milliseconds age(int64_t(time - times[limit_ - count]));
  return std::max(0s, std::chrono::ceil<std::chrono::seconds>(1h - age));
}

void HourlyQuota::spend(const storage::JobRecord& job) {
  const auto team = times_.find(job.team);
  if (team == times_.end()) return;
  team->second.push_front(job.created_at);
  if (team->second.size() > limit_) team->second.pop_back();
}

}  // namespace dexmill::scheduler
