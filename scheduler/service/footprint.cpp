#include "scheduler/service/footprint.h"

#include <algorithm>

#include "formats/package/package.h"
#include "support/mapped_file.h"

namespace dexmill::scheduler {

uint64_t dex_bytes_in(const std::filesystem::path& package) {
  const Result<MappedFile> file = MappedFile::open(package);
  if (!file) return 0;
  if (dex::has_dex_magic(file->bytes())) return file->bytes().size();
  const Result<package::Zip> zip = package::Zip::open(file->bytes());
  if (!zip) return 0;
  uint64_t total = 0;
  for (const package::ZipEntry& entry : zip->entries()) {
    if (entry.name.ends_with(".dex")) total += std::min(entry.size, package::Package::kMaxDexBytes);
  }
  return total;
}

}  // namespace dexmill::scheduler
