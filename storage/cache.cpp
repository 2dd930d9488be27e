#include "storage/cache.h"

#include <fcntl.h>
#include <rocksdb/cache.h>
#include <rocksdb/db.h>
#include <rocksdb/filter_policy.h>
#include <rocksdb/table.h>
#include <sys/file.h>
#include <unistd.h>

#include <atomic>
#include <cerrno>
#include <cstring>
#include <mutex>
#include <shared_mutex>
#include <system_error>
#include <utility>

#include "storage/cache_environment.h"
#include "storage/silent_logger.h"

namespace dexmill::storage {
namespace {

namespace fs = std::filesystem;

// The name carries the version of the layout. The database has a subfolder to itself, so that
// starting again never deletes a file of the user's.
constexpr char kDatabaseFolder[] = "dexmill-cache-1";
constexpr char kLockFile[] = "dexmill-cache-1.lock";

// A column's clock counts the bytes written to it. Each value ends with the time at which it was
// written, and the entry with this key holds nothing else.
constexpr CacheKey kClockKey{};

rocksdb::DBOptions database_options(rocksdb::Env& environment) {
  rocksdb::DBOptions options;
  options.env = &environment;
  options.create_if_missing = true;
  options.create_missing_column_families = true;
  options.info_log = std::make_shared<SilentLogger>();
  // Opening and closing count: a whole job takes a fraction of a second.
  options.max_open_files = 256;
  options.max_file_opening_threads = 1;
  options.skip_stats_update_on_db_open = true;
  options.stats_dump_period_sec = 0;
  options.stats_persist_period_sec = 0;
  options.allow_fallocate = false;
  options.avoid_flush_during_shutdown = true;  // ~Cache has done it.
  return options;
}

rocksdb::ColumnFamilyOptions column_options(uint64_t max_bytes) {
  rocksdb::BlockBasedTableOptions table;
  table.no_block_cache = true;  // A job reads each value once, and the kernel caches the files.
  table.filter_policy.reset(rocksdb::NewBloomFilterPolicy(10));
  table.checksum = rocksdb::kXXH3;

  rocksdb::ColumnFamilyOptions options;
  options.table_factory.reset(rocksdb::NewBlockBasedTableFactory(table));
  options.compression = rocksdb::kNoCompression;
  options.write_buffer_size = std::min<uint64_t>(max_bytes / 4, uint64_t{32} << 20);
  // Whole files are dropped, oldest first, so that no value is ever written twice to evict another.
  options.compaction_style = rocksdb::kCompactionStyleFIFO;
  options.compaction_options_fifo.max_table_files_size = max_bytes;
  options.compaction_options_fifo.allow_compaction = true;
  options.level0_file_num_compaction_trigger = 16;
  options.max_compaction_bytes = options.write_buffer_size;
  // Either of these turns on expiry by age, which takes every file that is not open for expired.
  options.ttl = 0;
  options.periodic_compaction_seconds = 0;
  return options;
}

uint64_t capacity_of(CacheColumn column, uint64_t max_bytes) {
  return column == CacheColumn::kSummaries ? max_bytes / 4 : max_bytes - max_bytes / 4;
}

// The default column family, which RocksDB insists on, and then one for each CacheColumn.
std::vector<rocksdb::ColumnFamilyDescriptor> columns(uint64_t max_bytes) {
  return {{rocksdb::kDefaultColumnFamilyName, column_options(max_bytes)},
          {"summaries", column_options(capacity_of(CacheColumn::kSummaries, max_bytes))},
          {"code", column_options(capacity_of(CacheColumn::kCode, max_bytes))}};
}

rocksdb::Slice as_slice(const CacheKey& key) {
  return {reinterpret_cast<const char*>(key.data()), key.size()};
}

// Takes it off the value.
uint64_t take_time(rocksdb::Slice& value) {
  uint64_t time = 0;
  if (value.size() < sizeof time) return time;
  value.remove_suffix(sizeof time);
  std::memcpy(&time, value.data() + value.size(), sizeof time);
  return time;
}

}  // namespace

struct Cache::State {
  ~State() {
    close_database();
    if (lock >= 0) close(lock);
  }

  bool is_writable() const { return database != nullptr && read_only_reason.empty(); }
  rocksdb::ColumnFamilyHandle* handle(CacheColumn column) const {
    return handles[size_t(column) + 1];
  }

  void open_to_read() {
    rocksdb::DB::OpenForReadOnly(database_options(*environment), path, columns(max_bytes), &handles,
                                 &database)
        .PermitUncheckedError();
  }

  rocksdb::Status open_to_write() {
    return rocksdb::DB::Open(database_options(*environment), path, columns(max_bytes), &handles,
                             &database);
  }

  void read_clocks() {
    for (size_t column = 0; database != nullptr && column < clocks.size(); ++column) {
      rocksdb::PinnableSlice value;
      if (database->Get({}, handle(CacheColumn(column)), as_slice(kClockKey), &value).ok()) {
        rocksdb::Slice rest = value;
        clocks[column] = take_time(rest);
      }
    }
  }

  void write(CacheColumn column, std::span<const CacheEntry> entries) {
    if (!is_writable() || entries.empty()) return;
    rocksdb::WriteBatch batch;
    const auto add = [&](const CacheKey& key, std::string_view value) {
      const uint64_t now = clocks[size_t(column)] += key.size() + value.size() + sizeof now;
      const rocksdb::Slice name = as_slice(key);
      const rocksdb::Slice parts[] = {value, {reinterpret_cast<const char*>(&now), sizeof now}};
      batch.Put(handle(column), {&name, 1}, {parts, 2}).PermitUncheckedError();
    };
    for (const CacheEntry& entry : entries) add(entry.key, entry.value);
    add(kClockKey, "");
    rocksdb::WriteOptions options;
    options.disableWAL = true;
    database->Write(options, &batch).PermitUncheckedError();
  }

  bool is_halfway_out(CacheColumn column, uint64_t written) const {
    return written + capacity_of(column, max_bytes) / 2 < clocks[size_t(column)];
  }

  void close_database() {
    for (rocksdb::ColumnFamilyHandle* handle : std::exchange(handles, {})) delete handle;
    delete std::exchange(database, nullptr);
  }

  rocksdb::Status start_again() {
    close_database();
    std::error_code ignored;
    fs::remove_all(path, ignored);
    return open_to_write();
  }

  void flush(bool wait) const {
    rocksdb::FlushOptions options;
    options.wait = wait;
    options.allow_write_stall = true;
    database->Flush(options, handles).PermitUncheckedError();
  }

  // Once merging has met a damaged file, or the disk was full, RocksDB takes no more writes.
  bool is_stuck() const {
    uint64_t errors = 0;
    database->GetIntProperty(rocksdb::DB::Properties::kBackgroundErrors, &errors);
    return errors > 0;
  }

  fs::path path;
  uint64_t max_bytes = 0;
  int lock = -1;
  std::array<std::atomic<uint64_t>, 2> clocks{};  // By column.
  std::string read_only_reason;
  const std::unique_ptr<rocksdb::Env> environment = make_unsynced_environment();

  std::shared_mutex mutex;          // Held alone to replace what follows.
  rocksdb::DB* database = nullptr;  // If null, everything is a miss.
  std::vector<rocksdb::ColumnFamilyHandle*> handles;
};

Result<std::unique_ptr<Cache>> Cache::open(const fs::path& folder, uint64_t max_bytes) {
  std::error_code error;
  fs::create_directories(folder, error);
  if (error) {
    return Error::bad_input("cannot make the cache folder {}: {}", folder.string(),
                            error.message());
  }
  auto state = std::make_unique<State>();
  state->path = folder / kDatabaseFolder;
  state->max_bytes = max_bytes;

  // With a lock of our own, a failure to open can only mean damage, never another writer.
  std::string trouble;
  state->lock = ::open((folder / kLockFile).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (state->lock < 0 || flock(state->lock, LOCK_EX | LOCK_NB) != 0) {
    trouble = errno == EWOULDBLOCK ? "another process is using it"
                                   : std::system_category().message(errno);
    state->open_to_read();
  } else if (!state->open_to_write().ok()) {
    if (const rocksdb::Status status = state->start_again(); !status.ok())
      trouble = status.ToString();
  }
  state->read_clocks();
  if (!trouble.empty()) state->read_only_reason = "nothing is added to the cache: " + trouble;
  return std::unique_ptr<Cache>(new Cache(std::move(state)));
}

Cache::Cache(std::unique_ptr<State> state) : state_(std::move(state)) {}

// Closing abandons eviction and the merging of small files, so a run of short processes would never
// get them done without this wait.
Cache::~Cache() {
  if (!state_->is_writable()) return;
  state_->flush(true);
  state_->database->PauseBackgroundWork().PermitUncheckedError();
  if (state_->is_stuck()) state_->start_again().PermitUncheckedError();
}

std::vector<std::string> Cache::get(CacheColumn column, std::span<const CacheKey> keys) {
  std::vector<std::string> values(keys.size());
  const std::shared_lock lock(state_->mutex);
  if (state_->database == nullptr || keys.empty()) return values;

  std::vector<rocksdb::Slice> slices;
  slices.reserve(keys.size());
  for (const CacheKey& key : keys) slices.push_back(as_slice(key));
  std::vector<rocksdb::PinnableSlice> found(keys.size());
  std::vector<rocksdb::Status> statuses(keys.size());
  state_->database->MultiGet({}, state_->handle(column), keys.size(), slices.data(), found.data(),
                             statuses.data());
  // The oldest files go first, so what is still in use is written again before its turn comes.
  std::vector<CacheEntry> renewed;
  for (size_t index = 0; index < keys.size(); ++index) {
    if (!statuses[index].ok()) continue;
    rocksdb::Slice value = found[index];
    const uint64_t written = take_time(value);
    values[index] = value.ToString();
    if (state_->is_halfway_out(column, written)) renewed.push_back({keys[index], values[index]});
  }
  state_->write(column, renewed);
  return values;
}

void Cache::put(CacheColumn column, std::span<const CacheEntry> entries) {
  const std::shared_lock lock(state_->mutex);
  state_->write(column, entries);
}

void Cache::save() {
  {
    const std::shared_lock lock(state_->mutex);
    if (!state_->is_writable()) return;
    if (!state_->is_stuck()) return state_->flush(false);
  }
  const std::lock_guard lock(state_->mutex);
  if (state_->is_writable() && state_->is_stuck()) state_->start_again().PermitUncheckedError();
}

const std::string& Cache::read_only_reason() const { return state_->read_only_reason; }

}  // namespace dexmill::storage
