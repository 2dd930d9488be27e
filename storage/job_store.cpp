// Column `jobs`:                       Column `history`:
//   j ID        -> JobRecord             a APP                    -> AppRecord
//   k KEY       -> ID                    b APP \0 BUILD           -> BuildRecord
//   u SEQUENCE  -> ID, while unfinished  o APP \0 ~SEQUENCE       -> BUILD
//   s           -> the last SEQUENCE     j APP \0 BUILD \0 ~SEQUENCE -> ID
// Sequences are 16 hexadecimal digits; their complements sort newest first.
#include "storage/job_store.h"

#include <rocksdb/db.h>
#include <rocksdb/write_batch.h>

#include <limits>

#include "storage/record_codec.h"

namespace dexmill::storage {
namespace {

using Column = rocksdb::ColumnFamilyHandle*;

Status checked(const rocksdb::Status& status) {
  if (status.ok()) return {};
  return Error::io("the job database failed: {}", status.ToString());
}

std::string sortable(uint64_t number) { return fmt::format("{:016x}", number); }
std::string build_key(const std::string& app, const std::string& build) {
  return 'b' + app + '\0' + build;
}
std::string builds_prefix(const std::string& app) { return 'o' + app + '\0'; }
std::string jobs_prefix(const std::string& app, const std::string& build) {
  return 'j' + app + '\0' + build + '\0';
}

class RocksJobStore final : public JobStore {
 public:
  RocksJobStore(rocksdb::DB* db, const std::vector<Column>& columns)
      : db_(db), columns_(columns), jobs_(columns[1]), history_(columns[2]) {}
  ~RocksJobStore() override {
    for (Column column : columns_) db_->DestroyColumnFamilyHandle(column);
  }

  Status add(JobRecord& job) override {
    job.sequence = std::stoull(TRY(read(jobs_, "s")).value_or("0"), nullptr, 16) + 1;
    rocksdb::WriteBatch batch;
    batch.Put(jobs_, "s", sortable(job.sequence));
    batch.Put(jobs_, 'j' + job.id, encode(job));
    batch.Put(jobs_, 'u' + sortable(job.sequence), job.id);
    if (!job.idempotency_key.empty()) batch.Put(jobs_, 'k' + job.idempotency_key, job.id);
    if (!job.app.empty()) TRY(add_to_history(job, batch));
    return commit(batch);
  }

  Status update(const JobRecord& job) override {
    rocksdb::WriteBatch batch;
    batch.Put(jobs_, 'j' + job.id, encode(job));
    if (is_finished(job.state)) batch.Delete(jobs_, 'u' + sortable(job.sequence));
    if (job.state == JobState::kSucceeded && !job.app.empty()) TRY(note_success(job, batch));
    return commit(batch);
  }

  Result<JobRecord> job(const std::string& id) const override {
    const std::optional<std::string> bytes = TRY(read(jobs_, 'j' + id));
    if (bytes) return decode<JobRecord>(*bytes);
    return Error::of(ErrorKind::kNotFound,
                     "there is no job \"{}\". Use the id that POST /v1/jobs returned.", id);
  }

  Result<std::optional<JobRecord>> job_with_key(const std::string& key) const override {
    const std::optional<std::string> id = TRY(read(jobs_, 'k' + key));
    if (!id) return std::optional<JobRecord>();
    return std::optional(TRY(job(*id)));
  }

  Result<std::vector<JobRecord>> unfinished_jobs() const override {
    const PageRequest all{.limit = std::numeric_limits<size_t>::max()};
    return TRY(scan<JobRecord>(jobs_, "u", all, [&](const std::string& id) { return job(id); }))
        .items;
  }

  Result<Page<AppRecord>> apps(const PageRequest& page) const override {
    return scan<AppRecord>(history_, "a", page, decode<AppRecord>);
  }

  Result<BuildRecord> build(const std::string& app, const std::string& build) const override {
    const std::optional<std::string> bytes = TRY(read(history_, build_key(app, build)));
    if (bytes) return decode<BuildRecord>(*bytes);
    TRY(require_app(app));
    return Error::of(ErrorKind::kNotFound, "app \"{}\" has no build \"{}\". List its builds.", app,
                     build);
  }

  Result<Page<BuildRecord>> builds(const std::string& app, const PageRequest& page) const override {
    TRY(require_app(app));
    return scan<BuildRecord>(history_, builds_prefix(app), page,
                             [&](const std::string& name) { return build(app, name); });
  }

  Result<Page<JobRecord>> jobs_of(const std::string& app, const std::string& build,
                                  const PageRequest& page) const override {
    return scan<JobRecord>(history_, jobs_prefix(app, build), page,
                           [&](const std::string& id) { return job(id); });
  }

 private:
  Result<std::optional<std::string>> read(Column column, const std::string& key) const {
    std::string value;
    const rocksdb::Status status = db_->Get({}, column, key, &value);
    if (status.IsNotFound()) return std::optional<std::string>();
    TRY(checked(status));
    return std::optional(std::move(value));
  }

  // A cursor is what follows `prefix` in the first key of a page.
  template <class Item, class Load>
  Result<Page<Item>> scan(Column column, const std::string& prefix, const PageRequest& request,
                          const Load& load) const {
    Page<Item> page;
    const std::unique_ptr<rocksdb::Iterator> entry(db_->NewIterator({}, column));
    for (entry->Seek(prefix + request.cursor); entry->Valid() && entry->key().starts_with(prefix);
         entry->Next()) {
      if (page.items.size() == request.limit) {
        page.next_cursor = entry->key().ToString().substr(prefix.size());
        break;
      }
      page.items.push_back(TRY(load(entry->value().ToString())));
    }
    TRY(checked(entry->status()));
    return page;
  }

  Status commit(rocksdb::WriteBatch& batch) {
    rocksdb::WriteOptions options;
    options.sync = true;
    return checked(db_->Write(options, &batch));
  }

  Status require_app(const std::string& app) const {
    if (TRY(read(history_, 'a' + app))) return {};
    return Error::of(ErrorKind::kNotFound, "there is no app \"{}\". GET /v1/apps lists them.", app);
  }

  // A record that is absent reads as an empty one.
  template <class Record>
  Result<Record> history_record(const std::string& key) const {
    return decode<Record>(TRY(read(history_, key)).value_or(""));
  }

  Status add_to_history(const JobRecord& job, rocksdb::WriteBatch& batch) const {
    BuildRecord build = TRY(history_record<BuildRecord>(build_key(job.app, job.build)));
    if (build.jobs == 0) {
      build = {.name = job.build, .created_at = job.created_at};
      const uint64_t earlier = TRY(history_record<AppRecord>('a' + job.app)).builds;
      batch.Put(history_, 'a' + job.app, encode(AppRecord{job.app, earlier + 1, job.build}));
      batch.Put(history_, builds_prefix(job.app) + sortable(~job.sequence), job.build);
    }
    ++build.jobs;
    build.latest_job = job.id;
    batch.Put(history_, build_key(job.app, job.build), encode(build));
    batch.Put(history_, jobs_prefix(job.app, job.build) + sortable(~job.sequence), job.id);
    return {};
  }

  Status note_success(const JobRecord& success, rocksdb::WriteBatch& batch) const {
    BuildRecord record = TRY(build(success.app, success.build));
    if (!record.latest_success.empty() &&
        TRY(job(record.latest_success)).sequence > success.sequence) {
      return {};
    }
    record.latest_success = success.id;
    batch.Put(history_, build_key(success.app, success.build), encode(record));
    return {};
  }

  std::unique_ptr<rocksdb::DB> db_;
  std::vector<Column> columns_;
  Column jobs_;
  Column history_;
};

}  // namespace

Result<std::unique_ptr<JobStore>> open_rocksdb_job_store(const std::filesystem::path& folder) {
  rocksdb::Options options;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.write_buffer_size = 4 << 20;  // Records are small; this bounds replay at start-up.
  options.max_total_wal_size = 16 << 20;
  options.keep_log_file_num = 2;
  std::vector<Column> columns;
  rocksdb::DB* db = nullptr;
  TRY(checked(rocksdb::DB::Open(
      options, folder,
      {{rocksdb::kDefaultColumnFamilyName, options}, {"jobs", options}, {"history", options}},
      &columns, &db)));
  return {std::make_unique<RocksJobStore>(db, columns)};
}

}  // namespace dexmill::storage
