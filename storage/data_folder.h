// Everything that one server keeps:
//   dexmill-format  the version of this layout
//   jobs/           jobs and history
//   blobs/          inputs and results
//   tokens/         opened apart, by token_store.h
//   cache/          may be deleted while no server runs
#pragma once

#include <filesystem>
#include <memory>

#include "storage/blob_store.h"
#include "storage/cache.h"
#include "storage/database.h"
#include "storage/history_store.h"
#include "storage/job_store.h"
#include "support/result.h"

namespace dexmill::storage {

class DataFolder {
 public:
  static constexpr uint32_t kFormat = 1;
  static constexpr const char* kFormatFile = "dexmill-format";
  static constexpr const char* kJobs = "jobs";
  static constexpr const char* kBlobs = "blobs";
  static constexpr const char* kTokens = "tokens";
  static constexpr const char* kCache = "cache";

  // If it is not there, makes it for its owner alone, since it will hold every team's apps.
  static Status make(const std::filesystem::path& folder);

  // Refuses a folder that is not a server's, or has another format.
  static Status check_format(const std::filesystem::path& folder);

  // Makes the folder if need be. Refuses one that is in use, or that a newer dexmill wrote.
  static Result<std::unique_ptr<DataFolder>> open(const std::filesystem::path& folder,
                                                  uint64_t cache_bytes = Cache::kDefaultMaxBytes);
  DataFolder(const DataFolder&) = delete;
  ~DataFolder();

  JobStore& jobs() { return *jobs_; }
  const HistoryStore& history() const { return *history_; }
  BlobStore& blobs() { return *blobs_; }
  Cache& cache() { return *cache_; }

 private:
  DataFolder() = default;
  Status lock(const std::filesystem::path& folder);

  int locked_folder_ = -1;
  std::unique_ptr<Database> database_;
  std::unique_ptr<HistoryStore> history_;
  std::unique_ptr<JobStore> jobs_;
  std::unique_ptr<BlobStore> blobs_;
  std::unique_ptr<Cache> cache_;
};

}  // namespace dexmill::storage
