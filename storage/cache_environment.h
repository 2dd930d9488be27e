#pragma once

#include <memory>

namespace rocksdb {
class Env;
}

namespace dexmill::storage {

// The usual file system, except that it never waits for the disk. RocksDB syncs about a dozen times
// to open and close, and has no option against it; a cache that a power cut damages only misses.
std::unique_ptr<rocksdb::Env> make_unsynced_environment();

}  // namespace dexmill::storage
