// For the files that include RocksDB.
#pragma once

#include <rocksdb/env.h>

namespace dexmill::storage {

// RocksDB's own log costs time, and Debian's build aborts when it writes there on a full disk.
class SilentLogger final : public rocksdb::Logger {
 public:
  SilentLogger() : Logger(rocksdb::InfoLogLevel::HEADER_LEVEL) {}
  using Logger::Logv;
  void Logv(const char*, va_list) override {}
  void LogHeader(const char*, va_list) override {}
};

}  // namespace dexmill::storage
