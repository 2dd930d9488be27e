#include "storage/blob_store.h"

#include "storage/digest.h"
#include "support/mapped_file.h"

namespace dexmill::storage {
namespace {

namespace fs = std::filesystem;

class FileBlobStore final : public BlobStore {
 public:
  FileBlobStore(fs::path finished, fs::path incoming)
      : finished_(std::move(finished)), incoming_(std::move(incoming)) {}

  Result<TemporaryFile> create() override { return TemporaryFile::create(incoming_); }

  Status add(TemporaryFile file, const std::string& digest) override {
    if (!fetch(digest)) {
      TRY(sync_to_disk(file.path()));
      TRY(file.rename_to(finished_ / digest));
    }
    // Also for a blob that is there, since the thread that renamed it may not have come this far.
    return sync_to_disk(finished_);
  }

  Result<fs::path> fetch(const std::string& digest) override {
    fs::path path = finished_ / digest;
    std::error_code ignored;
    if (fs::exists(path, ignored)) return path;
    return Error::of(ErrorKind::kNotFound,
                     "the server has no blob {0}. Upload it with PUT /v1/blobs/{0}", digest);
  }

 private:
  fs::path finished_;
  fs::path incoming_;
};

}  // namespace

Result<std::string> BlobStore::add_file(TemporaryFile file) {
  std::string digest = digest_of(TRY(MappedFile::open(file.path())).bytes());
  TRY(add(std::move(file), digest));
  return digest;
}

Result<std::string> BlobStore::add_bytes(Bytes bytes) {
  TemporaryFile file = TRY(create());
  TRY(file.append(bytes));
  return add_file(std::move(file));
}

Result<std::unique_ptr<BlobStore>> open_file_blob_store(const fs::path& folder) {
  const fs::path finished = folder / "sha256";
  const fs::path incoming = folder / "incoming";
  std::error_code error;
  fs::remove_all(incoming, error);
  if (!error) fs::create_directories(incoming, error);
  if (!error) fs::create_directories(finished, error);
  if (error) return Error::io("cannot prepare {}: {}", folder.string(), error.message());
  TRY(sync_to_disk(folder));
  return {std::make_unique<FileBlobStore>(finished, incoming)};
}

}  // namespace dexmill::storage
