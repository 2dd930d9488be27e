// Packages and results, by team and digest. A blob never changes.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "support/result.h"
#include "support/temporary_file.h"

namespace dexmill::storage {

// What retention may do with a blob.
enum class Shelf : uint8_t {
  kPackages,  // Inputs and artifacts, which go by age and size.
  kRecords,   // Mappings, reports and the like, which last as long as the history.
};

constexpr const char* folder_of(Shelf shelf) {
  return shelf == Shelf::kPackages ? "packages" : "records";
}

struct StoredBlob {
  std::string team;
  std::string digest;
  uint64_t bytes = 0;
  uint64_t used_at = 0;  // When it was last added or renewed, in milliseconds since 1970.
};

// Safe on any thread. Digests are as `parse_digest` gives them, and a team's name is safe in a
// path. A team has only the blobs that were added for it.
class BlobStore {
 public:
  virtual ~BlobStore() = default;

  // kUnavailable while the disk is so full that no new work should begin.
  virtual Status check_room() = 0;
  // An empty file, to fill and give to `add`.
  virtual Result<TemporaryFile> create() = 0;
  // The caller vouches for `digest`. On success the blob survives a power cut.
  virtual Status add(const std::string& team, Shelf shelf, TemporaryFile file,
                     const std::string& digest) = 0;
  // A local file that holds the blob, or kNotFound.
  virtual Result<std::filesystem::path> fetch(const std::string& team,
                                              const std::string& digest) = 0;
  // Likewise, for a blob that is about to be used: its age starts again.
  virtual Result<std::filesystem::path> renew(const std::string& team,
                                              const std::string& digest) = 0;

  virtual Result<std::vector<StoredBlob>> list(Shelf shelf) = 0;
  // Leaves a blob that was used since it was listed. Says whether it is gone.
  virtual Result<bool> remove(Shelf shelf, const StoredBlob& blob) = 0;

  // These compute the digest, and return it.
  Result<std::string> add_file(const std::string& team, Shelf shelf, TemporaryFile file);
  Result<std::string> add_bytes(const std::string& team, Shelf shelf, Bytes bytes);
};

// Keeps blobs as files in `folder`, and removes those that a crash left half written.
Result<std::unique_ptr<BlobStore>> open_file_blob_store(const std::filesystem::path& folder);

}  // namespace dexmill::storage
