#include "storage/cache_environment.h"

#include <rocksdb/env.h>
#include <rocksdb/file_system.h>

namespace dexmill::storage {
namespace {

using rocksdb::IODebugContext;
using rocksdb::IOOptions;
using rocksdb::IOStatus;

class UnsyncedFile final : public rocksdb::FSWritableFileOwnerWrapper {
 public:
  using FSWritableFileOwnerWrapper::FSWritableFileOwnerWrapper;
  IOStatus Sync(const IOOptions&, IODebugContext*) override { return {}; }
  IOStatus Fsync(const IOOptions&, IODebugContext*) override { return {}; }
};

class UnsyncedFolder final : public rocksdb::FSDirectory {
 public:
  IOStatus Fsync(const IOOptions&, IODebugContext*) override { return {}; }
  IOStatus Close(const IOOptions&, IODebugContext*) override { return {}; }
};

class UnsyncedFileSystem final : public rocksdb::FileSystemWrapper {
 public:
  UnsyncedFileSystem() : FileSystemWrapper(FileSystem::Default()) {}
  const char* Name() const override { return "UnsyncedFileSystem"; }

  IOStatus NewWritableFile(const std::string& name, const rocksdb::FileOptions& options,
                           std::unique_ptr<rocksdb::FSWritableFile>* file,
                           IODebugContext* context) override {
    IOStatus status = target()->NewWritableFile(name, options, file, context);
    if (status.ok()) *file = std::make_unique<UnsyncedFile>(std::move(*file));
    return status;
  }

  IOStatus NewDirectory(const std::string&, const IOOptions&,
                        std::unique_ptr<rocksdb::FSDirectory>* folder, IODebugContext*) override {
    *folder = std::make_unique<UnsyncedFolder>();
    return {};
  }
};

}  // namespace

std::unique_ptr<rocksdb::Env> make_unsynced_environment() {
  return rocksdb::NewCompositeEnv(std::make_shared<UnsyncedFileSystem>());
}

}  // namespace dexmill::storage
