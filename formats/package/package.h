// An APK, an app bundle, a zip of DEX files or a bare DEX file: where its code is, and how to write
// it again with other code.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/dex/reader.h"
#include "formats/package/zip_writer.h"
#include "support/parallel.h"

namespace dexmill::package {

enum class Kind : uint8_t { kApk, kBundle, kZip, kDex };

// "apk", "aab", "zip" or "dex".
std::string_view name_of(Kind kind);

// New content for an entry. One that the package lacks is added at the end.
struct Change {
  std::string name;
  std::optional<Bytes> content;  // Nothing removes the entry.
  bool must_be_stored = false;   // Otherwise it is compressed if it was.
};

// Errors name the entry, but not the package.
class Package {
 public:
  static constexpr uint64_t kMaxDexBytes = uint64_t{1} << 30;  // Of all files together.

  // Inflates the code and nothing else. `file` outlives the package.
  static Result<Package> open(Bytes file, const ParallelFor& parallel_for,
                              std::vector<std::string>& warnings);

  Kind kind() const { return kind_; }
  const Zip& zip() const { return zip_; }  // Empty for a bare DEX file.

  // The files that the runtime loads, named as their entries, the base module's first. DEX files
  // that are only data, such as those under assets/, are not among them.
  std::span<const dex::DexInput> code() const { return code_; }

  // The entry for file `number`, from 1, of the module whose first file is `first`. Nothing if the
  // runtime would not load such a file, or would then load one that it now ignores.
  std::optional<std::string> code_name(const std::string& first, size_t number) const;

  // Of each module, the base first.
  std::vector<const ZipEntry*> manifests() const;
  // The baseline profile, or null. Its metadata has the same name with an `m` added.
  const ZipEntry* profile() const;
  std::string profile_name() const;  // Where it is, or would be.
  // The R8 mapping that a bundle carries, or null.
  const ZipEntry* mapping() const;

  // Writes a package of the same kind, aligned and unsigned. Entries without a change are copied as
  // they are, still compressed and unchecked. Gives the file's size.
  Result<uint64_t> write(
      const std::filesystem::path& path, std::span<const Change> changes,
      const ParallelFor& parallel_for, const Breather& breathe = [] {}) const;

 private:
  Status find_code(std::vector<std::string>& warnings);
  void add_numbered_code(std::string_view folder, uint32_t module);
  Status inflate_code(const ParallelFor& parallel_for);

  Kind kind_ = Kind::kDex;
  Zip zip_;
  std::vector<std::string_view> modules_;  // The folders of a bundle.
  std::vector<dex::DexInput> code_;
  std::vector<Buffer> inflated_;
};

}  // namespace dexmill::package
