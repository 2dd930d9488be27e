// ART's binary profiles, `baseline.prof` and `baseline.profm`, in the indices of their DEX files.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/profile/rule_set.h"
#include "support/bytes.h"
#include "support/result.h"

namespace dexmill::profile {

// What a profile says of one DEX file. Inline caches are left out: their offsets go stale.
struct DexProfile {
  std::string key;                    // The file's name.
  uint32_t checksum = 0;              // The CRC-32 of the whole file.
  std::vector<uint8_t> method_flags;  // One for each of the file's method ids.
  std::vector<uint16_t> types;        // The type indices of classes, ascending.

  bool operator==(const DexProfile&) const = default;
};

// What Android 7 and Android 12 or later need besides.
struct DexMetadata {
  std::string key;
  uint32_t type_count = 0;                  // Zero in version 001.
  std::vector<uint16_t> class_definitions;  // Their indices, ascending.

  bool operator==(const DexMetadata&) const = default;
};

inline constexpr uint64_t kMaxProfileBytes = uint64_t{64} << 20;
// Version 010 counts files in one byte.
inline constexpr size_t kMaxProfiledFiles = 255;

Result<std::vector<DexProfile>> decode_profile(Bytes bytes);    // Versions 010 and 015.
Result<std::vector<DexMetadata>> decode_metadata(Bytes bytes);  // Versions 001 and 002.

// As versions 010 and 002, which the app converts to what the device needs.
Buffer encode_profile(std::span<const DexProfile> files);
Buffer encode_metadata(std::span<const DexMetadata> files);

}  // namespace dexmill::profile
