// Package::write: which entries go out, and how each is stored and aligned.
#include <algorithm>
#include <cctype>
#include <map>

#include "formats/package/compression.h"
#include "formats/package/package.h"
#include "formats/package/zip_writer.h"
#include "support/check.h"

namespace dexmill::package {
namespace {

// Suits devices with 4 KiB pages too.
constexpr uint16_t kPageSize = 16384;
constexpr uint32_t kFirstOf1981 = ((1 << 9) | (1 << 5) | 1) << 16;

// The APK signing block is no entry, so it goes without being looked for.
bool is_signature(std::string_view name, Kind kind) {
  if (name == "stamp-cert-sha256" ||
      name == "BUNDLE-METADATA/com.android.tools.build.bundletool/code_transparency_signed.jwt" ||
      name == "META-INF/code_transparency_signed.jwt") {
    return true;
  }
  constexpr std::string_view kFolder = "META-INF/";
  if (name.rfind('/') != kFolder.size() - 1) return false;
  std::string upper(name);
  for (char& letter : upper) letter = char(std::toupper(uint8_t(letter)));
  if (!upper.starts_with(kFolder)) return false;
  // A plain jar's manifest says more than digests, and its code may read it.
  if (upper == "META-INF/MANIFEST.MF") return kind != Kind::kZip;
  return upper.ends_with(".SF") || upper.ends_with(".RSA") || upper.ends_with(".DSA") ||
         upper.ends_with(".EC");
}

bool is_dropped(const ZipEntry& entry, Kind kind) {
  return is_signature(entry.name, kind) || (kind == Kind::kBundle && entry.is_directory());
}

uint16_t alignment_of(const ZipEntry& entry, Kind kind) {
  if (kind == Kind::kBundle || entry.method != ZipEntry::kStored) return 1;
  return entry.name.ends_with(".so") ? kPageSize : 4;
}

// An entry of the output whose content is new.
struct Fresh {
  size_t position = 0;
  const Change* change = nullptr;
  Bytes content;
  Buffer deflated;
};

void encode(Fresh& fresh, OutputEntry& entry) {
  if (fresh.change->must_be_stored) entry.header.method = ZipEntry::kStored;
  entry.header.size = fresh.content.size();
  entry.header.crc = crc32(fresh.content);
  entry.compressed = fresh.content;
  if (entry.header.method == ZipEntry::kDeflated) {
    fresh.deflated = compress(fresh.content, Framing::kRaw);
    entry.compressed = fresh.deflated;
  }
}

}  // namespace

Result<uint64_t> Package::write(const std::filesystem::path& path, std::span<const Change> changes,
                                const ParallelFor& parallel_for, const Breather& breathe) const {
  if (kind_ == Kind::kDex) {
    DEXMILL_CHECK(changes.size() == 1);
    const Bytes content = changes[0].content.value_or(Bytes());
    return write_parts(path, {&content, 1}, breathe);
  }

  std::map<std::string_view, const Change*> by_name;
  for (const Change& change : changes) by_name[change.name] = &change;
  std::vector<OutputEntry> entries;
  std::vector<Fresh> fresh;
  const auto add_changed = [&](const ZipEntry& header, const Change& change) {
    if (!change.content) return;
    fresh.push_back({.position = entries.size(), .change = &change, .content = *change.content});
    entries.push_back({.header = header});
  };
  for (const ZipEntry& entry : zip_.entries()) {
    if (const auto changed = by_name.extract(entry.name)) {
      add_changed(entry, *changed.mapped());
    } else if (!is_dropped(entry, kind_)) {
      entries.push_back({.header = entry, .compressed = TRY(zip_.compressed(entry))});
    }
  }
  for (const auto& [name, change] : by_name) {
    add_changed({.name = name, .method = ZipEntry::kDeflated, .modified = kFirstOf1981}, *change);
  }

  breathe();  // Finding the entries has touched much of the input.

  // The longest first, so that no thread starts on it while the others finish.
  std::ranges::sort(fresh, std::greater(), [](const Fresh& one) { return one.content.size(); });
  parallel_for(fresh.size(),
               [&](size_t index) { encode(fresh[index], entries[fresh[index].position]); });
  for (OutputEntry& entry : entries) entry.alignment = alignment_of(entry.header, kind_);
  return write_zip(path, entries, breathe);
}

}  // namespace dexmill::package
