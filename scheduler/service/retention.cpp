#include "scheduler/service/retention.h"

#include <algorithm>
#include <set>

namespace dexmill::scheduler {
namespace {

using storage::Shelf;
using storage::StoredBlob;

constexpr std::chrono::milliseconds kGrace = std::chrono::minutes(5);
// A result is stored a little before its job is finished.
constexpr std::chrono::milliseconds kRecordsOutliveJobs = std::chrono::hours(1);
constexpr size_t kJobsAtOnce = 16;  // Submissions wait meanwhile.

uint64_t before(uint64_t time, std::chrono::milliseconds age) {
  return time - std::min<uint64_t>(time, age.count());
}

// The files that some jobs read.
class Inputs {
 public:
  Status add(const std::vector<storage::JobRecord>& jobs) {
    for (const storage::JobRecord& job : jobs) {
      for (const std::string& digest : TRY(digests_in(job.request)))
        files_.emplace(job.team, digest);
    }
    return {};
  }
  bool has(const StoredBlob& blob) const { return files_.contains({blob.team, blob.digest}); }

 private:
  std::set<std::pair<std::string, std::string>> files_;
};

struct Sweep {
  Status remove(Shelf shelf, const StoredBlob& blob) {
    if (needed.has(blob) || blob.used_at >= before(time, kGrace)) return {};
    if (!TRY(blobs.remove(shelf, blob))) return {};
    ++removed.blobs;
    removed.bytes += blob.bytes;
    return {};
  }

  Status remove_packages(const RetentionPolicy& policy) {
    std::vector<StoredBlob> packages = TRY(blobs.list(Shelf::kPackages));
    std::ranges::sort(packages, {}, &StoredBlob::used_at);
    std::ranges::stable_partition(packages, [&](const auto& blob) { return !latest.has(blob); });
    uint64_t total = 0;
    for (const StoredBlob& blob : packages) total += blob.bytes;
    for (const StoredBlob& blob : packages) {
      const bool too_old = blob.used_at < before(time, policy.package_age) && !latest.has(blob);
      if (too_old || total - removed.bytes > policy.package_bytes) {
        TRY(remove(Shelf::kPackages, blob));
      }
    }
    return {};
  }

  // A job renews each result that it stores, so one that is older than every job is nobody's.
  Status remove_records(std::chrono::milliseconds age) {
    for (const StoredBlob& blob : TRY(blobs.list(Shelf::kRecords))) {
      if (blob.used_at < before(time, age + kRecordsOutliveJobs) && !latest.has(blob)) {
        TRY(remove(Shelf::kRecords, blob));
      }
    }
    return {};
  }

  storage::BlobStore& blobs;
  uint64_t time;
  Inputs needed;
  Inputs latest;
  Removed removed;
};

}  // namespace

Result<Removed> apply_retention(const RetentionPolicy& policy, uint64_t time, JobService& service,
                                const storage::JobStore& journal, storage::BlobStore& blobs,
                                const std::stop_token& stop) {
  Sweep sweep{blobs, time};
  TRY(sweep.needed.add(TRY(journal.unfinished_jobs())));
  for (const std::string& team : TRY(journal.teams())) {
    TRY(sweep.latest.add(TRY(journal.latest_inputs(team))));
  }
  // These first, since it takes no room on the disk.
  TRY(sweep.remove_packages(policy));
  if (!policy.history_age) return sweep.removed;

  for (size_t forgotten = kJobsAtOnce; forgotten == kJobsAtOnce; sweep.removed.jobs += forgotten) {
    if (stop.stop_requested()) return sweep.removed;
    forgotten = TRY(service.forget_finished_before(before(time, *policy.history_age), kJobsAtOnce));
    std::this_thread::sleep_for(std::chrono::milliseconds(1));  // A mutex takes no turns.
  }
  TRY(sweep.remove_records(*policy.history_age));
  return sweep.removed;
}

}  // namespace dexmill::scheduler
