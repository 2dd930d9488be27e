// Writes zip archives from entries that are already compressed.
#pragma once

#include <cstdint>
#include <filesystem>
#include <functional>
#include <span>

#include "formats/package/zip.h"

namespace dexmill::package {

struct OutputEntry {
  ZipEntry header;         // Its offset and compressed size are ignored.
  Bytes compressed;        // By the header's method.
  uint16_t alignment = 1;  // Of the data, within the file.
};

// Called after every few megabytes that are written.
using Breather = std::function<void()>;

// The bytes depend on `entries` alone. Gives their number.
Result<uint64_t> write_zip(const std::filesystem::path& path, std::span<const OutputEntry> entries,
                           const Breather& breathe);

// Creates or empties the file, and writes `parts` one after another. Gives its size.
Result<uint64_t> write_parts(const std::filesystem::path& path, std::span<const Bytes> parts,
                             const Breather& breathe);

}  // namespace dexmill::package
