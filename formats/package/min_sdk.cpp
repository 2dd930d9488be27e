#include "formats/package/min_sdk.h"

#include <algorithm>

#include "formats/dex/marker.h"
#include "formats/package/manifest.h"

namespace dexmill::package {
namespace {

constexpr uint64_t kMaxManifestBytes = uint64_t{64} << 20;

Result<std::optional<uint32_t>> read_manifest(const Package& package, const ZipEntry& entry) {
  const Buffer bytes = TRY(package.zip().read(entry, kMaxManifestBytes));
  const auto parse = package.kind() == Kind::kBundle ? min_sdk_of_proto_xml : min_sdk_of_binary_xml;
  return parse(bytes).within(entry.name);
}

// A feature module that declares none has the base's.
Result<std::optional<uint32_t>> declared_min_sdk(const Package& package) {
  std::optional<uint32_t> lowest;
  for (const ZipEntry* entry : package.manifests()) {
    const std::optional<uint32_t> level = TRY(read_manifest(package, *entry));
    if (!level && !lowest) break;
    if (level) lowest = std::min(*level, lowest.value_or(*level));
  }
  return lowest;
}

uint32_t first_api_with(uint32_t dex_version) {
  switch (dex_version) {
    case 37: return 24;
    case 38: return 26;
    case 39: return 28;
    case 40: return 30;
    case 41: return 35;
    default: return 1;
  }
}

uint32_t min_sdk_of_code(const dex::Program& program) {
  uint32_t lowest = UINT32_MAX;
  for (const dex::Marker& marker : dex::markers_of(program)) {
    if (marker.min_api != 0) lowest = std::min(lowest, marker.min_api);
  }
  if (lowest != UINT32_MAX) return lowest;
  for (const dex::DexFile& file : program.files) {
    lowest = std::min(lowest, first_api_with(file.version));
  }
  return lowest;
}

}  // namespace

uint32_t choose_min_sdk(const Package& package, const dex::Program& program,
                        std::optional<uint32_t> requested, std::vector<std::string>& warnings) {
  if (package.manifests().empty()) return requested ? *requested : min_sdk_of_code(program);

  const Result<std::optional<uint32_t>> declared = declared_min_sdk(package);
  if (!declared) {
    if (requested) return *requested;
    const uint32_t assumed = min_sdk_of_code(program);
    warnings.push_back(fmt::format("{}; assuming minimum SDK {}, unless --min-sdk says otherwise",
                                   declared.error().message, assumed));
    return assumed;
  }
  const uint32_t level = declared->value_or(requested.value_or(1));
  if (requested && *requested != level) {
    warnings.push_back(
        fmt::format("--min-sdk {} is ignored: the manifest says {}", *requested, level));
  }
  return level;
}

}  // namespace dexmill::package
