#include "formats/profile/binary_profile.h"

#include <algorithm>
#include <bit>
#include <cctype>
#include <utility>

#include "formats/package/compression.h"
#include "support/byte_io.h"
#include "support/check.h"

namespace dexmill::profile {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kProfileMagic = "pro\0"sv;
constexpr std::string_view kMetadataMagic = "prm\0"sv;
constexpr uint32_t kMaxInflatedBytes = 64 << 20;
constexpr uint32_t kMaxMethodIds = 65536;
// In place of an inline cache's length: its types are missing, or it is megamorphic.
constexpr uint8_t kCacheWithoutTypes = 6;
constexpr uint8_t kMegamorphicCache = 7;

enum class Layout : uint8_t { k010, k015 };
enum Section : uint32_t { kDexFiles = 0, kClasses = 2, kMethods = 3 };

Error damaged() { return Error::bad_input("it is truncated or damaged"); }

Result<std::string_view> read_version(ByteReader& in, std::string_view magic) {
  const bool has_magic = in.text(4) == magic;
  const std::string_view version = in.text(4).substr(0, 3);
  const auto is_digit = [](char letter) { return std::isdigit(uint8_t(letter)) != 0; };
  if (!has_magic || !in.ok() || !std::ranges::all_of(version, is_digit)) {
    return Error::bad_input("it is not a binary ART profile");
  }
  return version;
}

Result<Buffer> inflate(Bytes stream, uint32_t size) {
  if (size > kMaxInflatedBytes) return damaged();
  std::optional<Buffer> bytes = package::decompress(stream, size, package::Framing::kZlib);
  if (!bytes) return damaged();
  return std::move(*bytes);
}

Result<Buffer> read_body(ByteReader& in) {
  const uint32_t size = in.u32();
  return inflate(in.take(in.u32()), size);
}

void write_body(Bytes body, ByteWriter& out) {
  const Buffer stream = package::compress(body, package::Framing::kZlib);
  out.u32(body.size()).u32(stream.size()).bytes(stream);
}

std::vector<uint16_t> read_deltas(ByteReader& in, uint16_t count) {
  std::vector<uint16_t> indices;
  for (uint16_t index = 0; indices.size() < count && in.ok();) indices.push_back(index += in.u16());
  return indices;
}

void write_deltas(std::span<const uint16_t> indices, ByteWriter& out) {
  uint16_t previous = 0;
  for (const uint16_t index : indices) out.u16(index - std::exchange(previous, index));
}

void skip_inline_caches(ByteReader& in, Layout layout) {
  for (uint16_t caches = in.u16(); caches > 0 && in.ok(); --caches) {
    in.u16();
    const uint8_t count = in.u8();
    if (count == kCacheWithoutTypes || count == kMegamorphicCache) continue;
    if (layout == Layout::k015) {
      in.take(2 * count);
      continue;
    }
    for (int file = 0; file < count; ++file) {
      in.u8();
      in.take(2 * in.u8());
    }
  }
}

bool read_hot_methods(Bytes bytes, Layout layout, std::span<uint8_t> flags) {
  ByteReader in(bytes);
  for (uint32_t method = 0; !in.at_end();) {
    method += in.u16();
    if (method >= flags.size()) return false;
    flags[method] |= kHot;
    skip_inline_caches(in, layout);
  }
  return in.ok();
}

size_t bitmap_size(uint32_t present, size_t methods) {
  return (std::popcount(present & ~uint32_t{kHot}) * methods + 7) / 8;
}

// It has one run of bits for each of the `present` flags but kHot, the lowest flag first.
bool read_bitmap(ByteReader& in, uint32_t present, std::span<uint8_t> flags) {
  const Bytes bitmap = in.take(bitmap_size(present, flags.size()));
  if (!in.ok()) return false;
  size_t bit = 0;
  for (const MethodFlag flag : {kStartup, kPostStartup}) {
    if ((present & flag) == 0) continue;
    for (uint8_t& method : flags) {
      if ((bitmap[bit / 8] >> bit % 8 & 1) != 0) method |= flag;
      ++bit;
    }
  }
  return true;
}

void write_bitmap(std::span<const uint8_t> flags, ByteWriter& out) {
  Buffer bitmap(bitmap_size(kStartup | kPostStartup, flags.size()));
  size_t bit = 0;
  for (const MethodFlag flag : {kStartup, kPostStartup}) {
    for (const uint8_t method : flags) {
      if ((method & flag) != 0) bitmap[bit / 8] |= 1 << bit % 8;
      ++bit;
    }
  }
  out.bytes(bitmap);
}

bool read_method_count(ByteReader& in, DexProfile& file) {
  const uint32_t count = in.u32();
  if (count > kMaxMethodIds) return false;
  file.method_flags.resize(count);
  return true;
}

Result<std::vector<DexProfile>> decode_010(ByteReader& outer) {
  std::vector<DexProfile> files(outer.u8());
  const Buffer body = TRY(read_body(outer));
  ByteReader in(body);
  std::vector<std::pair<uint16_t, uint32_t>> sizes;
  for (DexProfile& file : files) {
    const uint16_t key_size = in.u16();
    const uint16_t class_count = in.u16();
    sizes.emplace_back(class_count, in.u32());
    file.checksum = in.u32();
    if (!read_method_count(in, file)) return damaged();
    file.key = in.text(key_size);
  }
  for (size_t index = 0; index < files.size(); ++index) {
    DexProfile& file = files[index];
    const auto [class_count, hot_bytes] = sizes[index];
    if (!read_hot_methods(in.take(hot_bytes), Layout::k010, file.method_flags)) return damaged();
    file.types = read_deltas(in, class_count);
    if (!read_bitmap(in, kStartup | kPostStartup, file.method_flags)) return damaged();
  }
  return files;
}

bool read_dex_files_015(ByteReader& in, std::vector<DexProfile>& files) {
  const uint16_t count = in.u16();
  if (count > kMaxProfiledFiles) return false;
  files.resize(count);
  for (DexProfile& file : files) {
    file.checksum = in.u32();
    in.u32();
    if (!read_method_count(in, file)) return false;
    file.key = in.text(in.u16());
  }
  return in.ok();
}

bool read_classes_015(ByteReader& in, std::span<DexProfile> files) {
  for (size_t left = files.size(); left > 0 && !in.at_end(); --left) {
    const uint16_t file = in.u16();
    if (file >= files.size()) return false;
    files[file].types = read_deltas(in, in.u16());
  }
  return in.ok() && in.at_end();
}

bool read_methods_015(ByteReader& in, std::span<DexProfile> files) {
  for (size_t left = files.size(); left > 0 && !in.at_end(); --left) {
    const uint16_t file = in.u16();
    if (file >= files.size()) return false;
    const Bytes record = in.take(in.u32());
    std::vector<uint8_t>& flags = files[file].method_flags;
    const auto read_with = [&](uint32_t more_runs) {
      std::ranges::fill(flags, 0);
      ByteReader methods(record);
      return read_bitmap(methods, methods.u16() | more_runs, flags) &&
             read_hot_methods(methods.rest(), Layout::k015, flags);
    };
    // ART writes a run for each flag that occurs; profgen always writes two.
    if (!read_with(0) && !read_with(kStartup | kPostStartup)) return false;
  }
  return in.ok() && in.at_end();
}

Result<std::vector<DexProfile>> decode_015(ByteReader& table, Bytes whole) {
  constexpr uint32_t kMaxSections = 16;
  std::vector<DexProfile> files;
  const uint32_t count = table.u32();
  if (count > kMaxSections) return damaged();
  for (uint32_t index = 0; index < count; ++index) {
    const uint32_t type = table.u32();
    ByteReader place(whole, table.u32());
    const Bytes stored = place.take(table.u32());
    const uint32_t size = table.u32();
    if (!table.ok() || !place.ok() || (index == 0) != (type == kDexFiles)) return damaged();
    if (type != kDexFiles && type != kClasses && type != kMethods) continue;
    Buffer inflated;
    if (size != 0) inflated = TRY(inflate(stored, size));
    ByteReader in(size != 0 ? Bytes(inflated) : stored);
    const bool read = type == kDexFiles  ? read_dex_files_015(in, files)
                      : type == kClasses ? read_classes_015(in, files)
                                         : read_methods_015(in, files);
    if (!read) return damaged();
  }
  if (!table.ok()) return damaged();
  return files;
}

void read_metadata_001(ByteReader& in, std::span<DexMetadata> files) {
  std::vector<uint16_t> counts;
  for (DexMetadata& file : files) {
    const uint16_t key_size = in.u16();
    counts.push_back(in.u16());
    file.key = in.text(key_size);
  }
  for (size_t index = 0; index < files.size(); ++index) {
    files[index].class_definitions = read_deltas(in, counts[index]);
  }
}

void read_metadata_002(ByteReader& in, std::span<DexMetadata> files) {
  for (DexMetadata& file : files) {
    in.u16();
    file.key = in.text(in.u16());
    file.type_count = in.u32();
    file.class_definitions = read_deltas(in, in.u16());
  }
}

}  // namespace

Result<std::vector<DexProfile>> decode_profile(Bytes bytes) {
  ByteReader in(bytes);
  const std::string_view version = TRY(read_version(in, kProfileMagic));
  if (version == "010") return decode_010(in);
  if (version == "015") return decode_015(in, bytes);
  return Error::bad_input("its version is {}, and only 010 and 015 can be read", version);
}

Result<std::vector<DexMetadata>> decode_metadata(Bytes bytes) {
  ByteReader outer(bytes);
  const std::string_view version = TRY(read_version(outer, kMetadataMagic));
  if (version != "001" && version != "002") {
    return Error::bad_input("its version is {}, and only 001 and 002 can be read", version);
  }
  std::vector<DexMetadata> files(version == "001" ? outer.u8() : outer.u16());
  const Buffer body = TRY(read_body(outer));
  ByteReader in(body);
  (version == "001" ? read_metadata_001 : read_metadata_002)(in, files);
  if (!in.ok()) return damaged();
  return files;
}

Buffer encode_profile(std::span<const DexProfile> files) {
  DEXMILL_CHECK(files.size() <= kMaxProfiledFiles);
  Buffer body;
  ByteWriter out(body);
  for (const DexProfile& file : files) {
    const size_t hot_count =
        std::ranges::count_if(file.method_flags, [](uint8_t flags) { return (flags & kHot) != 0; });
    out.u16(file.key.size()).u16(file.types.size()).u32(4 * hot_count).u32(file.checksum);
    out.u32(file.method_flags.size()).text(file.key);
  }
  for (const DexProfile& file : files) {
    size_t previous = 0;
    for (size_t method = 0; method < file.method_flags.size(); ++method) {
      if ((file.method_flags[method] & kHot) == 0) continue;
      out.u16(method - std::exchange(previous, method)).u16(0);
    }
    write_deltas(file.types, out);
    write_bitmap(file.method_flags, out);
  }
  Buffer bytes;
  write_body(body, ByteWriter(bytes).text(kProfileMagic).text("010\0"sv).u8(files.size()));
  return bytes;
}

Buffer encode_metadata(std::span<const DexMetadata> files) {
  Buffer body;
  ByteWriter out(body);
  for (const DexMetadata& file : files) {
    out.u16(&file - files.data()).u16(file.key.size()).text(file.key).u32(file.type_count);
    write_deltas(file.class_definitions, out.u16(file.class_definitions.size()));
  }
  Buffer bytes;
  write_body(body, ByteWriter(bytes).text(kMetadataMagic).text("002\0"sv).u16(files.size()));
  return bytes;
}

}  // namespace dexmill::profile
