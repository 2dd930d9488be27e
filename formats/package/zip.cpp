#include "formats/package/zip.h"

#include <algorithm>
#include <numeric>

#include "formats/package/compression.h"
#include "formats/package/zip_format.h"
#include "support/byte_io.h"

namespace dexmill::package {
namespace {

using namespace zip_format;

struct Directory {
  uint64_t entries = 0;
  uint64_t size = 0;
  uint64_t offset = 0;
};

// The end record is followed by a comment of up to 64 KiB.
Result<size_t> find_end_record(Bytes file) {
  for (size_t after = 0; after <= UINT16_MAX && after + kEndSize <= file.size(); ++after) {
    const size_t offset = file.size() - kEndSize - after;
    if (ByteReader(file, offset).u32() == kEndSignature &&
        ByteReader(file, offset + kEndSize - 2).u16() <= after) {
      return offset;
    }
  }
  if (ByteReader(file).u32() == kLocalSignature) {
    return Error::bad_input("the zip archive is truncated: its directory is missing");
  }
  return Error::bad_input("not a zip archive");
}

Result<Directory> find_directory(Bytes file) {
  const size_t end_offset = TRY(find_end_record(file));
  ByteReader end(file, end_offset + 10);
  Directory directory{.entries = end.u16(), .size = end.u32(), .offset = end.u32()};

  ByteReader locator(file, end_offset - kLocator64Size);
  if (locator.u32() == kLocator64Signature) {
    locator.u32();
    ByteReader end64(file, locator.u64());
    if (end64.u32() == kEnd64Signature) {
      end64.take(28);
      directory = {.entries = end64.u64(), .size = end64.u64(), .offset = end64.u64()};
    }
  }
  if (directory.entries > Zip::kMaxEntries) {
    return Error::of(ErrorKind::kTooLarge, "the zip archive has {} entries; the limit is {}",
                     directory.entries, Zip::kMaxEntries);
  }
  if (directory.offset > end_offset || directory.size > end_offset - directory.offset ||
      directory.entries > directory.size / kCentralSize) {
    return Error::bad_input("the zip archive is truncated or damaged: its directory does not fit");
  }
  return directory;
}

// The extra field has a value for each of the three that did not fit in 32 bits.
void read_zip64_extra(Bytes extra, ZipEntry& entry) {
  for (ByteReader fields(extra); !fields.at_end();) {
    const uint16_t id = fields.u16();
    ByteReader field(fields.take(fields.u16()));
    if (id != kZip64Extra) continue;
    for (uint64_t* value : {&entry.size, &entry.compressed_size, &entry.header_offset}) {
      if (*value == UINT32_MAX) *value = field.u64();
    }
  }
}

bool read_central_header(ByteReader& in, ZipEntry& entry) {
  if (in.u32() != kCentralSignature) return false;
  entry.made_by = in.u16();
  in.u16();
  entry.flags = in.u16();
  entry.method = in.u16();
  entry.modified = in.u32();
  entry.crc = in.u32();
  entry.compressed_size = in.u32();
  entry.size = in.u32();
  const uint16_t name_size = in.u16();
  const uint16_t extra_size = in.u16();
  const uint16_t comment_size = in.u16();
  in.u32();
  entry.attributes = in.u32();
  entry.header_offset = in.u32();
  entry.name = in.text(name_size);
  read_zip64_extra(in.take(extra_size), entry);
  in.take(comment_size);
  return in.ok();
}

}  // namespace

Result<Zip> Zip::open(Bytes file) {
  const Directory directory = TRY(find_directory(file));
  Zip zip;
  zip.file_ = file.first(directory.offset);
  zip.entries_.resize(directory.entries);
  ByteReader in(file.subspan(directory.offset, directory.size));
  // Entries that share bytes are how a small archive stands for a huge one.
  uint64_t unclaimed = directory.offset;
  for (ZipEntry& entry : zip.entries_) {
    if (!read_central_header(in, entry)) {
      return Error::bad_input("the zip archive is damaged: entry {} of its directory is unreadable",
                              &entry - zip.entries_.data() + 1);
    }
    if (entry.compressed_size > unclaimed) {
      return Error::bad_input("{}: damaged: it overlaps other entries or overruns the archive",
                              entry.name);
    }
    unclaimed -= entry.compressed_size;
  }
  if (in.u32() == kCentralSignature) {
    return Error::bad_input("the zip archive is damaged: it has more than the {} entries it counts",
                            directory.entries);
  }

  zip.by_name_.resize(zip.entries_.size());
  std::iota(zip.by_name_.begin(), zip.by_name_.end(), 0);
  std::ranges::stable_sort(zip.by_name_, {}, [&](uint32_t at) { return zip.entries_[at].name; });
  return zip;
}

const ZipEntry* Zip::find(std::string_view name) const {
  const auto found =
      std::ranges::lower_bound(by_name_, name, {}, [&](uint32_t at) { return entries_[at].name; });
  return found != by_name_.end() && entries_[*found].name == name ? &entries_[*found] : nullptr;
}

const ZipEntry* Zip::find_duplicate() const {
  const auto found =
      std::ranges::adjacent_find(by_name_, {}, [&](uint32_t at) { return entries_[at].name; });
  return found != by_name_.end() ? &entries_[*found] : nullptr;
}

Result<Bytes> Zip::compressed(const ZipEntry& entry) const {
  if ((entry.flags & kEncryptedFlag) != 0) return Error::bad_input("{}: is encrypted", entry.name);
  if (entry.method != ZipEntry::kStored && entry.method != ZipEntry::kDeflated) {
    return Error::bad_input("{}: compression method {} is neither stored nor deflate", entry.name,
                            entry.method);
  }
  ByteReader in(file_, entry.header_offset);
  const uint32_t signature = in.u32();
  in.take(kLocalSize - 8);
  const uint16_t name_size = in.u16();
  const uint16_t extra_size = in.u16();
  const std::string_view name = in.text(name_size);
  in.take(extra_size);
  const Bytes bytes = in.take(entry.compressed_size);
  if (!in.ok() || signature != kLocalSignature || name != entry.name ||
      (entry.method == ZipEntry::kStored && entry.size != entry.compressed_size)) {
    return Error::bad_input("{}: damaged: the entry does not agree with the archive's directory",
                            entry.name);
  }
  return bytes;
}

Result<Buffer> Zip::read(const ZipEntry& entry, uint64_t max_bytes) const {
  const Bytes stream = TRY(compressed(entry));
  if (entry.size > max_bytes) {
    return Error::of(ErrorKind::kTooLarge, "{}: holds {} bytes; the limit is {}", entry.name,
                     entry.size, max_bytes);
  }
  std::optional<Buffer> bytes = entry.method == ZipEntry::kStored
                                    ? Buffer(stream.begin(), stream.end())
                                    : decompress(stream, entry.size, Framing::kRaw);
  if (!bytes) return Error::bad_input("{}: damaged: it cannot be inflated", entry.name);
  if (crc32(*bytes) != entry.crc) return Error::bad_input("{}: damaged: wrong CRC", entry.name);
  return std::move(*bytes);
}

}  // namespace dexmill::package
