// Copies of a data folder, without its cache.
#pragma once

#include <cstdint>
#include <filesystem>

#include "support/result.h"

namespace dexmill::storage {

enum class Packages : uint8_t { kCopy, kLeaveOut };

struct Copied {
  size_t blobs = 0;
  uint64_t bytes = 0;  // Of those.
};

// Makes `to`, which is absent or empty, a data folder with all that `from` held at one moment. A
// server may be using `from`. Each blob is checked against its digest. No server takes a copy that
// was not finished.
Result<Copied> copy_data_folder(const std::filesystem::path& from, const std::filesystem::path& to,
                                Packages packages);

}  // namespace dexmill::storage
