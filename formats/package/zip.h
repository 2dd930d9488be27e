// Reads zip archives in place.
//
// The directory is parsed here because neither libzip nor libziparchive gives a view of an entry's
// compressed bytes together with a writer that aligns entries, and both go through zlib, which is
// slower than libdeflate in a step that bounds how fast a job can be.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::package {

struct ZipEntry {
  static constexpr uint16_t kStored = 0;
  static constexpr uint16_t kDeflated = 8;

  std::string_view name;
  uint16_t made_by = 0;
  uint16_t flags = 0;
  uint16_t method = kStored;
  uint32_t modified = 0;  // The MS-DOS time and date.
  uint32_t crc = 0;
  uint32_t attributes = 0;
  uint64_t size = 0;  // Once inflated.
  uint64_t header_offset = 0;
  uint64_t compressed_size = 0;

  bool is_directory() const { return name.ends_with('/'); }
};

// Its views point into the bytes that it was opened on. Const members are safe on any thread.
// Errors name the entry, but not the archive.
class Zip {
 public:
  static constexpr uint64_t kMaxEntries = 1'000'000;
  static constexpr uint64_t kMaxInflatedBytes = uint64_t{1} << 30;  // Of one entry.

  static Result<Zip> open(Bytes file);

  std::span<const ZipEntry> entries() const { return entries_; }  // In the directory's order.
  const ZipEntry* find(std::string_view name) const;  // The first of that name, or null.
  const ZipEntry* find_duplicate() const;             // An entry whose name repeats.

  // As the archive holds it. Fails if it is encrypted or neither stored nor deflated.
  Result<Bytes> compressed(const ZipEntry& entry) const;
  // Inflates it and checks its CRC.
  Result<Buffer> read(const ZipEntry& entry, uint64_t max_bytes = kMaxInflatedBytes) const;

 private:
  Bytes file_;
  std::vector<ZipEntry> entries_;
  std::vector<uint32_t> by_name_;
};

}  // namespace dexmill::package
