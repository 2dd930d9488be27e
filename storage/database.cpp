#include "storage/database.h"

#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/table.h>
#include <rocksdb/write_batch.h>

#include <array>
#include <fstream>
#include <mutex>
#include <shared_mutex>

#include "storage/silent_logger.h"

namespace dexmill::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::array kColumns = {Column::kJobs, Column::kHistory};

Status checked(const rocksdb::Status& status) {
  if (status.ok()) return {};
  if (status.IsNoSpace()) {
    return Error::of(ErrorKind::kUnavailable,
                     "the server's disk is full. Try again when it has room.");
  }
  return Error::io("the job database failed: {}", status.ToString());
}

enum class Access : uint8_t { kRead, kWrite };

// A job adds a few kilobytes. Small buffers and eager merging cost little at that rate, and bring
// memory and open files to their lasting level within the first hundred jobs.
rocksdb::Options options_for(Access access) {
  rocksdb::BlockBasedTableOptions table;
  table.block_cache = rocksdb::NewLRUCache(1 << 20, 2);  // The kernel caches the files.
  rocksdb::Options options;
  options.create_if_missing = options.create_missing_column_families = access == Access::kWrite;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.write_buffer_size = 512 << 10;
  options.max_total_wal_size = 1 << 20;
  options.level0_file_num_compaction_trigger = 1;
  options.max_bytes_for_level_base = 8 << 20;
  options.info_log = std::make_shared<SilentLogger>();
  return options;
}

// One opening of the database.
class Rocks {
 public:
  static Result<std::unique_ptr<Rocks>> open(const fs::path& folder, Access access) {
    const rocksdb::Options options = options_for(access);
    const std::vector<rocksdb::ColumnFamilyDescriptor> columns = {
        {"jobs", options}, {"history", options}, {rocksdb::kDefaultColumnFamilyName, options}};
    auto rocks = std::make_unique<Rocks>();
    rocksdb::DB* db = nullptr;
    TRY(checked(
        access == Access::kWrite
            ? rocksdb::DB::Open(options, folder, columns, &rocks->columns_, &db)
            : rocksdb::DB::OpenForReadOnly(options, folder, columns, &rocks->columns_, &db)));
    rocks->db_.reset(db);
    return rocks;
  }
  ~Rocks() {
    for (rocksdb::ColumnFamilyHandle* column : columns_) db_->DestroyColumnFamilyHandle(column);
  }

  rocksdb::DB& db() const { return *db_; }
  rocksdb::ColumnFamilyHandle* handle(Column column) const { return columns_[size_t(column)]; }

 private:
  std::unique_ptr<rocksdb::DB> db_;
  std::vector<rocksdb::ColumnFamilyHandle*> columns_;
};

// Changes before RocksDB deletes any file that the database had.
std::string manifest_version(const fs::path& folder) {
  std::string name;
  std::ifstream(folder / "CURRENT") >> name;
  std::error_code gone;
  return fmt::format("{} {}", name, fs::file_size(folder / name, gone));
}

// A writer that deletes a log while this reads the others would leave a hole, and no error.
Result<std::unique_ptr<Rocks>> open_beside_writer(const fs::path& folder) {
  constexpr int kAttempts = 20;
  for (int attempt = 0; attempt < kAttempts; ++attempt) {
    const std::string before = manifest_version(folder);
    Result<std::unique_ptr<Rocks>> rocks = Rocks::open(folder, Access::kRead);
    if (manifest_version(folder) == before) return rocks;
  }
  return Error::of(ErrorKind::kBusy, "the job database changes too fast to be read. Try again.");
}

}  // namespace

struct Database::State {
  // RocksDB refuses every write after one has failed, and cannot always resume. Opening it again
  // always works once there is room. Until then it stays open for reading.
  Status reopen() {
    rocks.reset();
    Result<std::unique_ptr<Rocks>> writable = Rocks::open(folder, Access::kWrite);
    must_reopen = !writable;
    if (must_reopen) {
      rocks = TRY(Rocks::open(folder, Access::kRead));
      return writable.error();
    }
    rocks = *std::move(writable);
    return {};
  }

  Result<const Rocks*> opened() const {
    if (rocks) return rocks.get();
    return Error::io("the job database cannot be opened. Check the server's disk.");
  }

  fs::path folder;
  std::mutex writing;  // Guards `must_reopen`.
  bool must_reopen = false;
  std::shared_mutex replacing;  // Guards `rocks`. A visitor takes it again, as glibc allows.
  std::unique_ptr<Rocks> rocks;
};

Database::Database(std::unique_ptr<State> state) : state_(std::move(state)) {}
Database::~Database() = default;

Result<std::unique_ptr<Database>> Database::open(const fs::path& folder) {
  auto state = std::make_unique<State>();
  state->folder = folder;
  // A server whose disk is full still starts, so that it can answer and make room.
  Status opened = state->reopen();
  if (!opened && (opened.error().kind != ErrorKind::kUnavailable || !state->rocks)) {
    return std::move(opened).error();
  }
  return std::unique_ptr<Database>(new Database(std::move(state)));
}

Status Database::copy(const fs::path& from, const fs::path& to) {
  constexpr size_t kChangesAtOnce = 10'000;
  Database source(std::make_unique<State>());
  source.state_->rocks = TRY(open_beside_writer(from));
  const std::unique_ptr<Database> target = TRY(open(to));
  Writes writes;
  for (const Column column : kColumns) {
    TRY(source.scan(column, "", "",
                    [&](std::string_view key, std::string_view value) -> Result<bool> {
                      writes.put(column, std::string(key), std::string(value));
                      if (writes.changes.size() == kChangesAtOnce) {
                        TRY(target->commit(std::exchange(writes, {})));
                      }
                      return true;
                    }));
  }
  return target->commit(writes);
}

Result<std::optional<std::string>> Database::get(Column column, std::string_view key) const {
  const std::shared_lock lock(state_->replacing);
  const Rocks* rocks = TRY(state_->opened());
  std::string value;
  const rocksdb::Status status = rocks->db().Get({}, rocks->handle(column), key, &value);
  if (status.IsNotFound()) return std::optional<std::string>();
  TRY(checked(status));
  return std::optional(std::move(value));
}

Status Database::scan(Column column, const std::string& prefix, std::string_view from,
                      const Visit& visit) const {
  const std::shared_lock lock(state_->replacing);
  const Rocks* rocks = TRY(state_->opened());
  const std::unique_ptr<rocksdb::Iterator> entry(
      rocks->db().NewIterator({}, rocks->handle(column)));
  for (entry->Seek(prefix + std::string(from)); entry->Valid() && entry->key().starts_with(prefix);
       entry->Next()) {
    const std::string_view suffix = entry->key().ToStringView().substr(prefix.size());
    if (!TRY(visit(suffix, entry->value().ToStringView()))) break;
  }
  return checked(entry->status());
}

Status Database::commit(const Writes& writes) {
  State& state = *state_;
  const std::lock_guard writing(state.writing);
  if (state.must_reopen) {
    const std::lock_guard replacing(state.replacing);
    TRY(state.reopen());
  }
  rocksdb::WriteBatch batch;
  for (const Writes::Change& change : writes.changes) {
    rocksdb::ColumnFamilyHandle* column = state.rocks->handle(change.column);
    TRY(checked(change.value ? batch.Put(column, change.key, *change.value)
                             : batch.Delete(column, change.key)));
  }
  rocksdb::WriteOptions options;
  options.sync = true;
  const rocksdb::Status status = state.rocks->db().Write(options, &batch);
  state.must_reopen = !status.ok();
  return checked(status);
}

}  // namespace dexmill::storage
