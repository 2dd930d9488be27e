// Packages and results, by digest. A blob never changes.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "support/result.h"
#include "support/temporary_file.h"

namespace dexmill::storage {

// Safe on any thread. Digests are as `parse_digest` gives them.
class BlobStore {
 public:
  virtual ~BlobStore() = default;

  // An empty file, to fill and give to `add`.
  virtual Result<TemporaryFile> create() = 0;
  // The caller vouches for `digest`. On success the blob survives a power cut.
  virtual Status add(TemporaryFile file, const std::string& digest) = 0;
  // A local file that holds the blob, or kNotFound.
  virtual Result<std::filesystem::path> fetch(const std::string& digest) = 0;

  // These compute the digest, and return it.
  Result<std::string> add_file(TemporaryFile file);
  Result<std::string> add_bytes(Bytes bytes);
};

// Keeps blobs as files in `folder`, and removes those that a crash left half written.
Result<std::unique_ptr<BlobStore>> open_file_blob_store(const std::filesystem::path& folder);

}  // namespace dexmill::storage
