// A blob is the file SHELF/TEAM/DIGEST, whose modification time is its last use.
#include "storage/blob_store.h"

#include <fcntl.h>
#include <sys/stat.h>

#include <array>
#include <mutex>
#include <optional>

#include "storage/digest.h"
#include "support/mapped_file.h"

namespace dexmill::storage {
namespace {

namespace fs = std::filesystem;

constexpr std::array kShelves = {Shelf::kPackages, Shelf::kRecords};
constexpr const char* kIncoming = "incoming";
// Left for the journal, and for the results of the jobs that are running.
constexpr uint64_t kSpareBytes = 64 << 20;

// Whether the file is there.
bool touch(const fs::path& path) {
  return utimensat(AT_FDCWD, path.c_str(), nullptr, 0) == 0 || errno != ENOENT;
}

std::optional<StoredBlob> blob_at(const fs::path& path) {
  struct stat status {};
  if (stat(path.c_str(), &status) != 0) return std::nullopt;
  return StoredBlob{path.parent_path().filename(), path.filename(), uint64_t(status.st_size),
                    uint64_t(status.st_mtim.tv_sec * 1000 + status.st_mtim.tv_nsec / 1'000'000)};
}

class FileBlobStore final : public BlobStore {
 public:
  explicit FileBlobStore(fs::path folder) : folder_(std::move(folder)) {}

  Status check_room() override {
    std::error_code unknown;  // Then the space reads as the largest number.
    if (fs::space(folder_, unknown).available >= kSpareBytes) return {};
    return Error::of(
        ErrorKind::kUnavailable,
        "the server's disk is full, with under {} MiB free. Try again when it has room.",
        kSpareBytes >> 20);
  }

  Result<TemporaryFile> create() override { return TemporaryFile::create(folder_ / kIncoming); }

  Status add(const std::string& team, Shelf shelf, TemporaryFile file,
             const std::string& digest) override {
    const fs::path path = path_of(shelf, team, digest);
    if (!renew_at(path)) {
      TRY(make_team_folder(path.parent_path()));
      TRY(sync_to_disk(file.path()));
      TRY(file.rename_to(path));
    } else if (shelf == Shelf::kRecords) {
      TRY(sync_to_disk(path));  // Its time must not fall behind that of a job that names it.
    }
    // Also for a blob that is there, since the thread that renamed it may not have come this far.
    return sync_to_disk(path.parent_path());
  }

  Result<fs::path> fetch(const std::string& team, const std::string& digest) override {
    return find(team, digest, [](const fs::path& path) { return blob_at(path).has_value(); });
  }

  Result<fs::path> renew(const std::string& team, const std::string& digest) override {
    return find(team, digest, [this](const fs::path& path) { return renew_at(path); });
  }

  Result<std::vector<StoredBlob>> list(Shelf shelf) override try {
    std::vector<StoredBlob> blobs;
    for (const fs::path& team : fs::directory_iterator(folder_ / folder_of(shelf))) {
      if (!fs::is_directory(team)) continue;
      for (const fs::path& path : fs::directory_iterator(team)) {
        if (std::optional<StoredBlob> blob = blob_at(path)) blobs.push_back(*std::move(blob));
      }
    }
    return blobs;
  } catch (const fs::filesystem_error& error) {
    return Error::io("cannot list {}: {}", error.path1().string(), error.code().message());
  }

  Result<bool> remove(Shelf shelf, const StoredBlob& blob) override {
    const fs::path path = path_of(shelf, blob.team, blob.digest);
    const std::lock_guard lock(ageing_);
    if (const auto current = blob_at(path); current && current->used_at != blob.used_at) {
      return false;
    }
    std::error_code error;
    fs::remove(path, error);
    if (error) return Error::io("cannot remove {}: {}", path.string(), error.message());
    return true;
  }

 private:
  fs::path path_of(Shelf shelf, const std::string& team, const std::string& digest) const {
    return folder_ / folder_of(shelf) / team / digest;
  }

  bool renew_at(const fs::path& path) {
    const std::lock_guard lock(ageing_);
    return touch(path);
  }

  template <class IsThere>
  Result<fs::path> find(const std::string& team, const std::string& digest,
                        const IsThere& is_there) const {
    for (const Shelf shelf : kShelves) {
      if (fs::path path = path_of(shelf, team, digest); is_there(path)) return path;
    }
    return Error::of(ErrorKind::kNotFound,
                     "the server has no blob {0}. Upload it with PUT /v1/blobs/{0}", digest);
  }

  Status make_team_folder(const fs::path& folder) {
    const std::lock_guard lock(making_folder_);
    std::error_code error;
    if (fs::create_directory(folder, error)) return sync_to_disk(folder.parent_path());
    if (error) return Error::io("cannot make {}: {}", folder.string(), error.message());
    return {};
  }

  fs::path folder_;
  std::mutex ageing_;  // So that no blob is renewed between the look at its age and its removal.
  std::mutex making_folder_;
};

}  // namespace

Result<std::string> BlobStore::add_file(const std::string& team, Shelf shelf, TemporaryFile file) {
  std::string digest = digest_of(TRY(MappedFile::open(file.path())).bytes());
  TRY(add(team, shelf, std::move(file), digest));
  return digest;
}

Result<std::string> BlobStore::add_bytes(const std::string& team, Shelf shelf, Bytes bytes) {
  TemporaryFile file = TRY(create());
  TRY(file.append(bytes));
  return add_file(team, shelf, std::move(file));
}

Result<std::unique_ptr<BlobStore>> open_file_blob_store(const fs::path& folder) {
  std::error_code error;
  fs::remove_all(folder / kIncoming, error);
  for (const char* name : {kIncoming, folder_of(Shelf::kPackages), folder_of(Shelf::kRecords)}) {
    if (!error) fs::create_directories(folder / name, error);
  }
  if (error) return Error::io("cannot prepare {}: {}", folder.string(), error.message());
  TRY(sync_to_disk(folder));
  return {std::make_unique<FileBlobStore>(folder)};
}

}  // namespace dexmill::storage
