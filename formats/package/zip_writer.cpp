#include "formats/package/zip_writer.h"

#include <algorithm>
#include <cerrno>
#include <fstream>
#include <system_error>

#include "formats/package/zip_format.h"
#include "support/byte_io.h"

namespace dexmill::package {
namespace {

using namespace zip_format;

constexpr uint64_t kBreathBytes = 2 << 20;
constexpr uint16_t kVersionNeeded = 20;
constexpr uint16_t kVersionNeeded64 = 45;

// The run of fields that the local and the central header share.
void write_common_fields(const OutputEntry& entry, ByteWriter& out) {
  const ZipEntry& header = entry.header;
  out.u16(kVersionNeeded).u16(header.flags & kUtf8Flag).u16(header.method).u32(header.modified);
  out.u32(header.crc).u32(entry.compressed.size()).u32(header.size).u16(header.name.size());
}

// Pads with the extra field that tells apksigner the alignment, so that signing keeps it. Unless
// told, apksigner assumes 4.
Buffer alignment_field(uint64_t data_offset, uint16_t alignment) {
  constexpr size_t kFieldSize = 6;
  Buffer field;
  if (alignment <= 4 && data_offset % alignment == 0) return field;
  const size_t padding = (alignment - (data_offset + kFieldSize) % alignment) % alignment;
  ByteWriter(field).u16(kAlignmentExtra).u16(2 + padding).u16(alignment);
  field.resize(kFieldSize + padding);
  return field;
}

Buffer local_header(const OutputEntry& entry, uint64_t offset) {
  const std::string_view name = entry.header.name;
  const Buffer extra = alignment_field(offset + kLocalSize + name.size(), entry.alignment);
  Buffer header;
  header.reserve(kLocalSize + name.size() + extra.size());
  ByteWriter out(header);
  out.u32(kLocalSignature);
  write_common_fields(entry, out);
  out.u16(extra.size()).text(name).bytes(extra);
  return header;
}

void write_central_header(const OutputEntry& entry, uint64_t offset, ByteWriter& out) {
  out.u32(kCentralSignature).u16(entry.header.made_by);
  write_common_fields(entry, out);
  out.u16(0).u16(0).u16(0).u16(0);  // No extra field, comment, disk or internal attributes.
  out.u32(entry.header.attributes).u32(offset).text(entry.header.name);
}

void write_end_records(uint64_t count, uint64_t offset, uint64_t size, ByteWriter& out) {
  if (count > UINT16_MAX) {
    out.u32(kEnd64Signature).u64(kEnd64Size - 12).u16(kVersionNeeded64).u16(kVersionNeeded64);
    out.u32(0).u32(0).u64(count).u64(count).u64(size).u64(offset);
    out.u32(kLocator64Signature).u32(0).u64(offset + size).u32(1);
  }
  const uint16_t short_count = std::min<uint64_t>(count, UINT16_MAX);
  out.u32(kEndSignature).u32(0).u16(short_count).u16(short_count).u32(size).u32(offset).u16(0);
}

}  // namespace

Result<uint64_t> write_zip(const std::filesystem::path& path, std::span<const OutputEntry> entries,
                           const Breather& breathe) {
  std::vector<Buffer> headers;
  std::vector<Bytes> parts;
  Buffer directory;
  ByteWriter central(directory);
  uint64_t offset = 0;
  for (const OutputEntry& entry : entries) {
    write_central_header(entry, offset, central);
    const Buffer& header = headers.emplace_back(local_header(entry, offset));
    parts.emplace_back(header);
    parts.push_back(entry.compressed);
    offset += header.size() + entry.compressed.size();
    if (std::max(offset, entry.header.size) >= UINT32_MAX) {
      return Error::of(ErrorKind::kTooLarge, "{}: the package passes the limit of 4 GiB here",
                       entry.header.name);
    }
  }
  write_end_records(entries.size(), offset, directory.size(), central);
  parts.emplace_back(directory);
  return write_parts(path, parts, breathe);
}

Result<uint64_t> write_parts(const std::filesystem::path& path, std::span<const Bytes> parts,
                             const Breather& breathe) {
  std::ofstream file(path, std::ios::binary);
  uint64_t size = 0;
  for (Bytes part : parts) {
    while (!part.empty()) {
      const Bytes piece =
          part.first(std::min<uint64_t>(part.size(), kBreathBytes - size % kBreathBytes));
      file << as_text(piece);
      part = part.subspan(piece.size());
      size += piece.size();
      if (size % kBreathBytes == 0) breathe();
    }
  }
  file.close();
  if (!file) return Error::io("cannot write the output: {}", std::system_category().message(errno));
  return size;
}

}  // namespace dexmill::package
