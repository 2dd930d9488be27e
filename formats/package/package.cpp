#include "formats/package/package.h"

#include <algorithm>
#include <set>

namespace dexmill::package {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kApkManifest = "AndroidManifest.xml";
constexpr std::string_view kModuleManifest = "/manifest/AndroidManifest.xml";
constexpr std::string_view kBaseModule = "base";

constexpr std::string_view kFirstCode = "classes.dex";
constexpr std::string_view kApkProfile = "assets/dexopt/baseline.prof";
constexpr std::string_view kBundleProfiles = "BUNDLE-METADATA/com.android.tools.build.profiles";

std::string numbered_code(std::string_view folder, size_t number) {
  return number == 1 ? fmt::format("{}{}", folder, kFirstCode)
                     : fmt::format("{}classes{}.dex", folder, number);
}

Kind kind_of(const Zip& zip) {
  if (zip.find(kApkManifest) != nullptr) return Kind::kApk;
  const bool has_base = zip.find(fmt::format("{}{}", kBaseModule, kModuleManifest)) != nullptr;
  return has_base ? Kind::kBundle : Kind::kZip;
}

std::vector<std::string_view> modules_of(const Zip& bundle) {
  std::vector<std::string_view> modules;
  for (const ZipEntry& entry : bundle.entries()) {
    const std::string_view folder = entry.name.substr(0, entry.name.find('/'));
    if (entry.name.substr(folder.size()) == kModuleManifest) modules.push_back(folder);
  }
  std::ranges::sort(modules, {}, [](auto name) { return std::pair(name != kBaseModule, name); });
  return modules;
}

Error no_code(const Zip& zip, Kind kind) {
  const auto has = [&](std::string_view ending) {
    return std::ranges::any_of(zip.entries(),
                               [&](const ZipEntry& entry) { return entry.name.ends_with(ending); });
  };
  std::string_view hint;
  if (kind == Kind::kZip && (has(".apk") || has(".aab"))) {
    hint = "it holds other packages, so unzip it and give the one that has the code";
  } else if (has(".class") || has("classes.jar")) {
    hint = "it holds Java class files, so convert them with D8 first";
  } else if (kind == Kind::kApk) {
    hint = "it has no classes.dex; of split APKs, give the one that has the code";
  } else if (kind == Kind::kBundle) {
    hint = "no module has a dex/classes.dex";
  } else {
    hint = "give an APK, an app bundle, a DEX file or a zip of DEX files";
  }
  return Error::bad_input("no DEX file inside: {}", hint);
}

// Whether an entry lies where the runtime looks for code.
bool is_among_code(std::string_view name, Kind kind) {
  if (!name.ends_with(".dex")) return false;
  const size_t slash = name.find('/');
  if (kind != Kind::kBundle) return slash == std::string_view::npos;
  return slash != std::string_view::npos && name.substr(slash).starts_with("/dex/");
}

}  // namespace

std::string_view name_of(Kind kind) {
  constexpr std::string_view kNames[] = {"apk", "aab", "zip", "dex"};
  return kNames[size_t(kind)];
}

Result<Package> Package::open(Bytes file, const ParallelFor& parallel_for,
                              std::vector<std::string>& warnings) {
  Package package;
  if (file.empty()) return Error::bad_input("the file is empty");
  if (dex::has_dex_magic(file)) {
    if (file.size() > kMaxDexBytes) {
      return Error::of(ErrorKind::kTooLarge, "has {} bytes of DEX; the limit is {}", file.size(),
                       kMaxDexBytes);
    }
    package.code_.push_back({.name = "classes.dex", .bytes = file});
    return package;
  }
  Result<Zip> zip = Zip::open(file);
  if (!zip && !as_text(file).starts_with("PK")) {
    return Error::bad_input(
        "not a zip archive or a DEX file: give an APK, an app bundle, a DEX file or a zip of them");
  }
  package.zip_ = TRY(std::move(zip));
  if (const ZipEntry* duplicate = package.zip_.find_duplicate()) {
    return Error::bad_input("{}: two entries have this name, which Android refuses",
                            duplicate->name);
  }
  // What cannot be copied should fail the job before its work, not after.
  for (const ZipEntry& entry : package.zip_.entries()) TRY(package.zip_.compressed(entry));
  package.kind_ = kind_of(package.zip_);
  TRY(package.find_code(warnings));
  TRY(package.inflate_code(parallel_for));
  return package;
}

// The runtime stops at the first missing number.
void Package::add_numbered_code(std::string_view folder, uint32_t module) {
  for (size_t number = 1; zip_.find(numbered_code(folder, number)) != nullptr; ++number) {
    code_.push_back({.name = numbered_code(folder, number), .module = module});
  }
}

std::optional<std::string> Package::code_name(const std::string& first, size_t number) const {
  if (number == 1) return first;
  if (kind_ == Kind::kDex || (kind_ != Kind::kBundle && first != kFirstCode)) return std::nullopt;
  const std::string folder = first.substr(0, first.size() - kFirstCode.size());
  std::string name = numbered_code(folder, number);
  if (zip_.find(name) == nullptr && zip_.find(numbered_code(folder, number + 1)) != nullptr) {
    return std::nullopt;
  }
  return name;
}

Status Package::find_code(std::vector<std::string>& warnings) {
  if (kind_ == Kind::kBundle) {
    modules_ = modules_of(zip_);
    for (size_t module = 0; module < modules_.size(); ++module) {
      add_numbered_code(fmt::format("{}/dex/", modules_[module]), module);
    }
  } else {
    add_numbered_code("", 0);
  }
  if (code_.empty() && kind_ == Kind::kZip) {
    // Nothing says that files of other names are loaded together, so each is a module to itself.
    for (const ZipEntry& entry : zip_.entries()) {
      if (!entry.name.ends_with(".dex") || entry.name.starts_with("__MACOSX/")) continue;
      code_.push_back({.name = std::string(entry.name), .module = uint32_t(code_.size() + 1)});
    }
  }
  if (code_.empty()) return no_code(zip_, kind_);

  std::set<std::string_view> loaded;
  for (const dex::DexInput& input : code_) loaded.insert(input.name);
  for (const ZipEntry& entry : zip_.entries()) {
    if (!is_among_code(entry.name, kind_) || loaded.contains(entry.name)) continue;
    warnings.push_back(fmt::format(
        "{} is copied unchanged: Android loads classes.dex, classes2.dex and so on, up to the "
        "first missing number",
        entry.name));
  }
  return {};
}

Status Package::inflate_code(const ParallelFor& parallel_for) {
  uint64_t total = 0;
  for (const dex::DexInput& input : code_) {
    total += std::min(zip_.find(input.name)->size, kMaxDexBytes + 1);
  }
  if (total > kMaxDexBytes) {
    return Error::of(ErrorKind::kTooLarge, "its DEX files pass the limit of {} bytes in all",
                     kMaxDexBytes);
  }
  std::vector<Result<Buffer>> files(code_.size());
  parallel_for(code_.size(),
               [&](size_t index) { files[index] = zip_.read(*zip_.find(code_[index].name)); });
  for (size_t index = 0; index < code_.size(); ++index) {
    code_[index].bytes = inflated_.emplace_back(TRY(std::move(files[index])));
  }
  return {};
}

std::vector<const ZipEntry*> Package::manifests() const {
  if (kind_ == Kind::kApk) return {zip_.find(kApkManifest)};
  std::vector<const ZipEntry*> manifests;
  manifests.reserve(modules_.size());
  for (const std::string_view module : modules_) {
    manifests.push_back(zip_.find(fmt::format("{}{}", module, kModuleManifest)));
  }
  return manifests;
}

const ZipEntry* Package::profile() const {
  if (kind_ != Kind::kBundle) return zip_.find(kApkProfile);
  for (const std::string_view folder :
       {kBundleProfiles, "BUNDLE-METADATA/assets.dexopt"sv, "base/assets/dexopt"sv}) {
    if (const ZipEntry* entry = zip_.find(fmt::format("{}/baseline.prof", folder))) return entry;
  }
  return nullptr;
}

std::string Package::profile_name() const {
  if (const ZipEntry* entry = profile()) return std::string(entry->name);
  return kind_ == Kind::kBundle ? fmt::format("{}/baseline.prof", kBundleProfiles)
                                : std::string(kApkProfile);
}

const ZipEntry* Package::mapping() const {
  return zip_.find("BUNDLE-METADATA/com.android.tools.build.obfuscation/proguard.map");
}

}  // namespace dexmill::package
