#include "storage/data_folder.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <fstream>

namespace dexmill::storage {
namespace {

namespace fs = std::filesystem;

constexpr const char* kFormatFile = DataFolder::kFormatFile;

Status write_format(const fs::path& folder) {
  for (const char* own : {DataFolder::kJobs, DataFolder::kBlobs, DataFolder::kCache}) {
    if (fs::exists(folder / own)) {
      return Error::bad_input(
          "it has {}/ but no {} file, so it is not dexmill's. Give --data a new folder.", own,
          kFormatFile);
    }
  }
  TemporaryFile file = TRY(TemporaryFile::create(folder));
  TRY(file.append(as_bytes(fmt::format("{}\n", DataFolder::kFormat))));
  TRY(sync_to_disk(file.path()));
  TRY(file.rename_to(folder / kFormatFile));
  return sync_to_disk(folder);
}

}  // namespace

Status DataFolder::check_format(const fs::path& folder) {
  if (!fs::exists(folder / kFormatFile)) {
    return Error::bad_input("it has no {} file, so it is not dexmill's, or is unfinished.",
                            kFormatFile);
  }
  uint32_t format = 0;
  if (!(std::ifstream(folder / kFormatFile) >> format) || format == 0) {
    return Error::bad_input("its {} file holds no version. Restore the folder from a backup.",
                            kFormatFile);
  }
  if (format > kFormat) {
    return Error::bad_input(
        "its format is {}, and this dexmill reads up to {}. Upgrade dexmill, or give --data "
        "another folder.",
        format, kFormat);
  }
  return {};
}

Status DataFolder::make(const fs::path& folder) {
  std::error_code error;
  if (fs::create_directories(folder, error)) fs::permissions(folder, fs::perms::owner_all, error);
  if (error) return Error::bad_input("cannot make this folder: {}", error.message());
  return {};
}

Status DataFolder::lock(const fs::path& folder) {
  TRY(make(folder));
  locked_folder_ = ::open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (locked_folder_ >= 0 && flock(locked_folder_, LOCK_EX | LOCK_NB) == 0) return {};
  if (errno != EWOULDBLOCK) return Error::io("{}", std::generic_category().message(errno));
  return Error::of(ErrorKind::kConflict,
                   "another dexmill server is using this folder. Stop it, or give --data another.");
}

Result<std::unique_ptr<DataFolder>> DataFolder::open(const fs::path& folder, uint64_t cache_bytes) {
  std::unique_ptr<DataFolder> data(new DataFolder);
  TRY(data->lock(folder).within(folder.string()));
  if (!fs::exists(folder / kFormatFile)) TRY(write_format(folder).within(folder.string()));
  TRY(check_format(folder).within(folder.string()));
  // Blobs first, since that frees the room of what a crash left half written.
  data->blobs_ = TRY(open_file_blob_store(folder / kBlobs));
  data->database_ = TRY(Database::open(folder / kJobs));
  data->history_ = std::make_unique<HistoryStore>(*data->database_);
  data->jobs_ = make_job_store(*data->database_, *data->history_);
  data->cache_ = TRY(Cache::open(folder / kCache, cache_bytes));
  TRY(sync_to_disk(folder));
  return data;
}

DataFolder::~DataFolder() {
  // The lock goes last, or the next server could find the databases still open.
  cache_.reset();
  database_.reset();
  if (locked_folder_ >= 0) close(locked_folder_);
}

}  // namespace dexmill::storage
