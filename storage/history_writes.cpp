// How the history follows jobs.
#include <algorithm>
#include <set>

#include "storage/history_rows.h"

namespace dexmill::storage {
namespace {

using history::AppRow;
using history::BuildRow;
using history::Keys;
using history::PointRow;
using history::row_at;
using history::value_at;

constexpr Column kHistory = Column::kHistory;

// A job with the rows that it belongs to.
struct Entry {
  // If its build has no rows yet, this job starts it.
  static Result<Entry> of(const JobRecord& job, const Database& database) {
    Entry entry{job, Keys({job.team, job.app}), history::position(job.created_at, job.sequence)};
    entry.is_known = !TRY(value_at(database, entry.keys.job_with_id(job.id))).empty();
    entry.build_position = TRY(value_at(database, entry.keys.build_named(job.build)));
    if (entry.build_position.empty()) {
      entry.build_position = entry.position;
      entry.build = {job.build, job.created_at};
    } else {
      entry.build = TRY(row_at<BuildRow>(database, entry.keys.build(entry.build_position)));
    }
    return entry;
  }

  bool is_nightly() const { return !job.batch.empty(); }
  std::string& success_of_its_kind() {
    return is_nightly() ? build.nightly_success : build.success;
  }
  // Jobs finish in any order, and the one submitted last stands for its build.
  bool replaces(const std::string& other) const { return other.empty() || position <= other; }

  // One for each filter that the job fits.
  std::set<std::string> point_keys() const {
    std::set<std::string> all;
    for (const std::string& branch : {std::string(), job.labels.branch}) {
      for (const std::string& variant : {std::string(), job.labels.variant}) {
        all.insert(keys.series(is_nightly(), branch, variant) +
                   (is_nightly() ? position : build_position));
      }
    }
    return all;
  }

  void put_job(Writes& writes) const {
    JobRecord stored = job;
    stored.request.clear();
    writes.put(kHistory, keys.job(position), encode(stored));
  }
  void put_build(Writes& writes) const {
    writes.put(kHistory, keys.build(build_position), encode(build));
  }

  const JobRecord& job;
  Keys keys;
  std::string position;
  bool is_known = false;
  std::string build_position;
  BuildRow build;
};

Status count_builds(const Database& database, const Entry& entry, int change, Writes& writes) {
  const uint64_t builds = TRY(row_at<AppRow>(database, entry.keys.app())).builds + change;
  if (builds == 0) {
    writes.remove(kHistory, entry.keys.app());
  } else {
    writes.put(kHistory, entry.keys.app(), encode(AppRow{entry.job.app, builds}));
  }
  return {};
}

}  // namespace

Status HistoryStore::added(const JobRecord& job, Writes& writes) {
  Entry entry = TRY(Entry::of(job, database_));
  if (entry.is_known) return {};  // A replay may bring a job twice.
  const Keys& keys = entry.keys;
  if (entry.build.jobs++ == 0) {
    writes.put(kHistory, keys.build_named(job.build), entry.build_position);
    TRY(count_builds(database_, entry, 1, writes));
  }
  for (const std::string& branch : {std::string(), job.labels.branch}) {
    if (std::ranges::count(entry.build.branches, branch) != 0) continue;
    entry.build.branches.push_back(branch);
    writes.put(kHistory, keys.builds(branch) + entry.build_position, entry.build_position);
  }
  if (entry.replaces(entry.build.latest_job)) entry.build.latest_job = entry.position;
  entry.put_build(writes);
  entry.put_job(writes);
  writes.put(kHistory, keys.job_with_id(job.id), entry.position);
  writes.put(kHistory, keys.jobs(job.build) + entry.position, entry.position);
  return {};
}

Status HistoryStore::finished(const JobRecord& job, Writes& writes) {
  Entry entry = TRY(Entry::of(job, database_));
  if (!entry.is_known) return {};  // It was forgotten, and is replayed.
  entry.put_job(writes);
  if (job.state != JobState::kSucceeded) return {};
  if (std::string& success = entry.success_of_its_kind(); entry.replaces(success)) {
    success = entry.position;
    entry.put_build(writes);
  }
  const PointRow point{entry.is_nightly() ? job.created_at : entry.build.created_at,
                       entry.position};
  for (const std::string& key : entry.point_keys()) {
    const PointRow present = TRY(row_at<PointRow>(database_, key));
    if (entry.replaces(present.job)) writes.put(kHistory, key, encode(point));
  }
  return {};
}

// The oldest jobs go first, so there is none left that could take this one's place in a series.
Status HistoryStore::forgotten(const JobRecord& job, Writes& writes) {
  Entry entry = TRY(Entry::of(job, database_));
  if (!entry.is_known) return {};
  const Keys& keys = entry.keys;
  writes.remove(kHistory, keys.job(entry.position));
  writes.remove(kHistory, keys.job_with_id(job.id));
  writes.remove(kHistory, keys.jobs(job.build) + entry.position);
  for (const std::string& key : entry.point_keys()) {
    if (TRY(row_at<PointRow>(database_, key)).job == entry.position) writes.remove(kHistory, key);
  }

  if (--entry.build.jobs == 0) {
    for (const std::string& branch : entry.build.branches) {
      writes.remove(kHistory, keys.builds(branch) + entry.build_position);
    }
    writes.remove(kHistory, keys.build(entry.build_position));
    writes.remove(kHistory, keys.build_named(job.build));
    return count_builds(database_, entry, -1, writes);
  }
  if (std::string& success = entry.success_of_its_kind(); success == entry.position) success = "";
  std::vector<std::string> newest =
      TRY(history::values(database_, keys.jobs(job.build), {.limit = 2})).items;
  std::erase(newest, entry.position);
  entry.build.latest_job = newest.at(0);
  entry.put_build(writes);
  return {};
}

}  // namespace dexmill::storage
