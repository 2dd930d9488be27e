// How the history follows jobs.
#include <algorithm>
#include <set>

#include "storage/history_rows.h"

namespace dexmill::storage {
namespace {

using history::AppRow;
using history::BuildRow;
using history::JobLink;
using history::Keys;

constexpr Column kHistory = Column::kHistory;

Keys keys_of(const JobRecord& job) { return Keys({job.team, job.app}); }
JobLink link_to(const JobRecord& job) { return {job.id, job.sequence, job.created_at}; }

// A row that is absent reads as an empty one.
template <class Row>
Result<Row> read(const Database& database, const std::string& key) {
  return TRY(history::find<Row>(database, key)).value_or(Row());
}

void put_job(JobRecord job, Writes& writes) {
  job.request.clear();
  writes.put(kHistory, keys_of(job).job(job.id), encode(job));
}

JobLink& success_like(const JobRecord& job, BuildRow& build) {
  return job.batch.empty() ? build.success : build.nightly_success;
}

// Where the job stands in its series.
JobLink place_of(const JobRecord& job, const BuildRow& build) {
  return job.batch.empty() ? build.first : link_to(job);
}

// One for each filter that the job fits.
std::set<std::string> point_keys(const JobRecord& job, const BuildRow& build) {
  std::set<std::string> keys;
  for (const std::string& branch : {std::string(), job.labels.branch}) {
    for (const std::string& variant : {std::string(), job.labels.variant}) {
      keys.insert(keys_of(job).series(!job.batch.empty(), branch, variant) +
                  position(place_of(job, build)));
    }
  }
  return keys;
}

Status count_builds(const Database& database, const JobRecord& job, int change, Writes& writes) {
  const std::string key = keys_of(job).app();
  const uint64_t builds = TRY(read<AppRow>(database, key)).builds + change;
  if (builds == 0) {
    writes.remove(kHistory, key);
  } else {
    writes.put(kHistory, key, encode(AppRow{job.app, builds}));
  }
  return {};
}

}  // namespace

Status HistoryStore::added(const JobRecord& job, Writes& writes) {
  const Keys keys = keys_of(job);
  // A replay may bring a job twice.
  if (TRY(database_.get(kHistory, keys.job(job.id)))) return {};
  BuildRow build = TRY(read<BuildRow>(database_, keys.build(job.build)));
  if (build.jobs++ == 0) {
    build.first = link_to(job);
    TRY(count_builds(database_, job, 1, writes));
  }
  build.latest_job = job.id;
  for (const std::string& branch : {std::string(), job.labels.branch}) {
    if (std::ranges::count(build.branches, branch) != 0) continue;
    build.branches.push_back(branch);
    writes.put(kHistory, keys.builds(branch) + position(build.first), job.build);
  }
  writes.put(kHistory, keys.build(job.build), encode(build));
  writes.put(kHistory, keys.jobs(job.build) + position(link_to(job)), job.id);
  put_job(job, writes);
  return {};
}

Status HistoryStore::finished(const JobRecord& job, Writes& writes) {
  put_job(job, writes);
  if (job.state != JobState::kSucceeded) return {};
  const std::string build_key = keys_of(job).build(job.build);
  BuildRow build = TRY(read<BuildRow>(database_, build_key));
  // Jobs finish in any order, and the one submitted last stands for its build.
  if (JobLink& success = success_like(job, build); success.sequence < job.sequence) {
    success = link_to(job);
    writes.put(kHistory, build_key, encode(build));
  }
  for (const std::string& key : point_keys(job, build)) {
    if (TRY(read<JobLink>(database_, key)).sequence > job.sequence) continue;
    writes.put(kHistory, key, encode(JobLink{job.id, job.sequence, place_of(job, build).time}));
  }
  return {};
}

// The oldest jobs go first, so there is none left that could take this one's place in a series.
Status HistoryStore::forgotten(const JobRecord& job, Writes& writes) {
  const Keys keys = keys_of(job);
  if (!TRY(database_.get(kHistory, keys.job(job.id)))) return {};
  BuildRow build = TRY(read<BuildRow>(database_, keys.build(job.build)));
  writes.remove(kHistory, keys.job(job.id));
  writes.remove(kHistory, keys.jobs(job.build) + position(link_to(job)));
  for (const std::string& key : point_keys(job, build)) {
    if (TRY(read<JobLink>(database_, key)).id == job.id) writes.remove(kHistory, key);
  }

  if (--build.jobs == 0) {
    for (const std::string& branch : build.branches) {
      writes.remove(kHistory, keys.builds(branch) + position(build.first));
    }
    writes.remove(kHistory, keys.build(job.build));
    return count_builds(database_, job, -1, writes);
  }
  if (JobLink& success = success_like(job, build); success.id == job.id) success = {};
  if (build.latest_job == job.id) {
    std::vector<std::string> newest =
        TRY(history::values(database_, keys.jobs(job.build), {.limit = 2})).items;
    std::erase(newest, job.id);
    build.latest_job = newest.at(0);
  }
  writes.put(kHistory, keys.build(job.build), encode(build));
  return {};
}

}  // namespace dexmill::storage
