// Column::kJobs, where KIND is `j` for a job and `b` for a batch:
//   KIND r ID                 -> its record
//   KIND k TEAM \0 KEY        -> ID, by idempotency key
//   KIND t TEAM \0 ~SEQUENCE  -> ID
//   KIND f TIME ID            -> ID, by when a job finished or a batch was made
//   u SEQUENCE                -> ID of an unfinished job
//   l TEAM \0 APP             -> ID of the job with the app's latest input
//   n TEAM \0 APP             -> ID of the last job that repeated that input, and outlives it
//   s                         -> the last SEQUENCE
#include "storage/job_store.h"

#include <limits>

#include "storage/record_codec.h"

namespace dexmill::storage {
namespace {

constexpr Column kJobs = Column::kJobs;
constexpr size_t kAll = std::numeric_limits<size_t>::max();

template <class Record>
struct Keys {
  static constexpr bool kIsJob = std::is_same_v<Record, JobRecord>;
  static constexpr std::string_view kNoun = kIsJob ? "job" : "batch";
  static constexpr std::string_view kPlural = kIsJob ? "jobs" : "batches";

  static std::string start(char index) { return {kNoun.front(), index}; }
  static std::string record(std::string_view id) { return start('r').append(id); }
  static std::string by_key(const std::string& team, const std::string& key) {
    return start('k') + team + '\0' + key;
  }
  static std::string of_team(const std::string& team) { return start('t') + team + '\0'; }
  static std::string in_team(const Record& r) { return of_team(r.team) + sortable(~r.sequence); }
  static std::string by_age(const Record& r) {
    if constexpr (kIsJob) {
      return start('f') + sortable(r.finished_at) + r.id;
    } else {
      return start('f') + sortable(r.created_at) + r.id;
    }
  }
};

std::string unfinished_key(const JobRecord& job) { return 'u' + sortable(job.sequence); }
std::string inputs_prefix(const std::string& team) { return 'l' + team + '\0'; }
std::string input_key(const JobRecord& job) { return inputs_prefix(job.team) + job.app; }
std::string heir_key(const JobRecord& job) { return 'n' + job.team + '\0' + job.app; }

template <class Record>
void put_new(const Record& record, Writes& writes) {
  writes.put(kJobs, "s", sortable(record.sequence));
  writes.put(kJobs, Keys<Record>::record(record.id), encode(record));
  writes.put(kJobs, Keys<Record>::in_team(record), record.id);
  if (!record.idempotency_key.empty()) {
    writes.put(kJobs, Keys<Record>::by_key(record.team, record.idempotency_key), record.id);
  }
}

template <class Record>
void remove(const Record& record, Writes& writes) {
  writes.remove(kJobs, Keys<Record>::record(record.id));
  writes.remove(kJobs, Keys<Record>::in_team(record));
  writes.remove(kJobs, Keys<Record>::by_key(record.team, record.idempotency_key));
  writes.remove(kJobs, Keys<Record>::by_age(record));
}

template <class Record>
Error absent(std::string_view id) {
  return Error::of(ErrorKind::kNotFound,
                   "there is no {} \"{}\". Use the id that POST /v1/{} returned.",
                   Keys<Record>::kNoun, id, Keys<Record>::kPlural);
}

class DatabaseJobStore final : public JobStore {
 public:
  DatabaseJobStore(Database& database, JobFollower& follower)
      : database_(database), follower_(follower) {}

  Status add(JobRecord& job) override {
    Writes writes;
    job.sequence = TRY(last_sequence()) + 1;
    TRY(add_job(job, writes));
    return database_.commit(writes);
  }

  Status add(BatchRecord& batch, std::span<JobRecord> jobs) override {
    Writes writes;
    uint64_t sequence = batch.sequence = TRY(last_sequence()) + 1;
    put_new(batch, writes);
    writes.put(kJobs, Keys<BatchRecord>::by_age(batch), batch.id);
    for (JobRecord& job : jobs) {
      job.sequence = ++sequence;
      TRY(add_job(job, writes));
    }
    return database_.commit(writes);
  }

  Status update(const JobRecord& job) override {
    Writes writes;
    writes.put(kJobs, Keys<JobRecord>::record(job.id), encode(job));
    if (is_finished(job.state)) {
      writes.remove(kJobs, unfinished_key(job));
      writes.put(kJobs, Keys<JobRecord>::by_age(job), job.id);
      if (!job.app.empty()) {
        TRY(note_input(job, writes));
        TRY(follower_.finished(job, writes));
      }
    }
    return database_.commit(writes);
  }

  Result<size_t> forget_finished_before(uint64_t time, size_t limit) override {
    // Batches first, so that none is left with a job missing.
    for (const BatchRecord& batch : TRY(older_than<BatchRecord>(time, kAll))) {
      Writes writes;
      remove(batch, writes);
      TRY(database_.commit(writes));
    }
    const std::vector<JobRecord> jobs = TRY(older_than<JobRecord>(time, limit));
    for (const JobRecord& job : jobs) {
      Writes writes;
      remove(job, writes);
      TRY(forget_input(job, writes));
      if (!job.app.empty()) TRY(follower_.forgotten(job, writes));
      TRY(database_.commit(writes));
    }
    return jobs.size();
  }

  Result<JobRecord> job(const std::string& team, const std::string& id) const override {
    return load_own<JobRecord>(team, id);
  }
  Result<BatchRecord> batch(const std::string& team, const std::string& id) const override {
    return load_own<BatchRecord>(team, id);
  }
  Result<std::optional<JobRecord>> job_with_key(const std::string& team,
                                                const std::string& key) const override {
    return follow<JobRecord>(Keys<JobRecord>::by_key(team, key));
  }
  Result<std::optional<BatchRecord>> batch_with_key(const std::string& team,
                                                    const std::string& key) const override {
    return follow<BatchRecord>(Keys<BatchRecord>::by_key(team, key));
  }
  Result<Page<JobRecord>> jobs(const std::string& team, const PageRequest& page) const override {
    return follow_all<JobRecord>(Keys<JobRecord>::of_team(team), page);
  }
  Result<Page<BatchRecord>> batches(const std::string& team,
                                    const PageRequest& page) const override {
    return follow_all<BatchRecord>(Keys<BatchRecord>::of_team(team), page);
  }
  Result<std::vector<JobRecord>> unfinished_jobs() const override {
    return TRY(follow_all<JobRecord>("u", {.limit = kAll})).items;
  }
  Result<std::vector<JobRecord>> latest_inputs(const std::string& team) const override {
    return TRY(follow_all<JobRecord>(inputs_prefix(team), {.limit = kAll})).items;
  }

  Result<std::vector<std::string>> teams() const override {
    std::vector<std::string> teams;
    TRY(database_.scan(kJobs, "l", "", [&](std::string_view key, std::string_view) {
      const std::string_view team = key.substr(0, key.find('\0'));
      if (teams.empty() || teams.back() != team) teams.emplace_back(team);
      return true;
    }));
    return teams;
  }

 private:
  Result<uint64_t> last_sequence() const {
    return std::stoull(TRY(database_.get(kJobs, "s")).value_or("0"), nullptr, 16);
  }

  Status add_job(const JobRecord& job, Writes& writes) {
    put_new(job, writes);
    writes.put(kJobs, unfinished_key(job), job.id);
    return job.app.empty() ? Status() : follower_.added(job, writes);
  }

  Status note_input(const JobRecord& job, Writes& writes) const {
    if (job.state != JobState::kSucceeded) return {};
    const std::optional<JobRecord> latest = TRY(follow<JobRecord>(input_key(job)));
    if (job.repeats_input) {
      if (latest && latest->request == job.request) writes.put(kJobs, heir_key(job), job.id);
    } else if (!latest || latest->repeats_input || latest->sequence < job.sequence) {
      writes.put(kJobs, input_key(job), job.id);
      writes.remove(kJobs, heir_key(job));
    }
    return {};
  }

  // An app that only the nightly batch runs any more must stay in that batch.
  Status forget_input(const JobRecord& job, Writes& writes) const {
    const bool is_latest = TRY(database_.get(kJobs, input_key(job))) == job.id;
    const std::optional<std::string> heir = TRY(database_.get(kJobs, heir_key(job)));
    if (is_latest || heir == job.id) writes.remove(kJobs, heir_key(job));
    if (is_latest && heir) writes.put(kJobs, input_key(job), *heir);
    if (is_latest && !heir) writes.remove(kJobs, input_key(job));
    return {};
  }

  template <class Record>
  Result<Record> load(std::string_view id) const {
    const std::optional<std::string> bytes = TRY(database_.get(kJobs, Keys<Record>::record(id)));
    return bytes ? decode<Record>(*bytes) : absent<Record>(id);
  }

  template <class Record>
  Result<Record> load_own(const std::string& team, const std::string& id) const {
    Record record = TRY(load<Record>(id));
    if (record.team != team) return absent<Record>(id);
    return record;
  }

  // The record whose id is at `key`.
  template <class Record>
  Result<std::optional<Record>> follow(const std::string& key) const {
    const std::optional<std::string> id = TRY(database_.get(kJobs, key));
    if (!id) return std::optional<Record>();
    return std::optional(TRY(load<Record>(*id)));
  }

  template <class Record>
  Result<Page<Record>> follow_all(const std::string& prefix, const PageRequest& page) const {
    return database_.page<Record>(kJobs, prefix, page,
                                  [this](std::string_view id) { return load<Record>(id); });
  }

  template <class Record>
  Result<std::vector<Record>> older_than(uint64_t time, size_t limit) const {
    std::vector<Record> records;
    const std::string end = sortable(time);
    TRY(database_.scan(kJobs, Keys<Record>::start('f'), "",
                       [&](std::string_view key, std::string_view id) -> Result<bool> {
                         if (key >= end || records.size() == limit) return false;
                         records.push_back(TRY(load<Record>(id)));
                         return true;
                       }));
    return records;
  }

  Database& database_;
  JobFollower& follower_;
};

}  // namespace

std::unique_ptr<JobStore> make_job_store(Database& database, JobFollower& follower) {
  return std::make_unique<DatabaseJobStore>(database, follower);
}

}  // namespace dexmill::storage
