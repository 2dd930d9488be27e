#include "scheduler/service/nightly.h"

#include "support/number.h"

namespace dexmill::scheduler {

Result<std::chrono::minutes> parse_time_of_day(std::string_view text) {
  if (const size_t colon = text.find(':'); colon != std::string_view::npos) {
    const Result<int> hour = parse_number(text.substr(0, colon), 0, 23);
    const Result<int> minute = parse_number(text.substr(colon + 1), 0, 59);
    if (hour && minute) return std::chrono::hours(*hour) + std::chrono::minutes(*minute);
  }
  return Error::bad_input("\"{}\" is not a time of day in UTC, such as 02:30", text);
}

Result<std::vector<storage::BatchRecord>> start_nightly_batches(std::chrono::minutes start,
                                                                uint64_t time,
                                                                const Batches& batches,
                                                                const storage::JobStore& journal) {
  const std::chrono::milliseconds since_1970(time);
  const auto day = std::chrono::floor<std::chrono::days>(since_1970);
  std::vector<storage::BatchRecord> started;
  if (since_1970 - day < start) return started;
  // The key makes it once a day, across restarts. No user's key has a control character.
  const std::string key = fmt::format("\tnightly {}", day.count());
  for (const std::string& team : TRY(journal.teams())) {
    if (TRY(journal.batch_with_key(team, key))) continue;
    started.push_back(
        TRY(batches.submit({team, key}, {.all_apps = true}, JobService::Limits::kWaive)).record);
  }
  return started;
}

}  // namespace dexmill::scheduler
