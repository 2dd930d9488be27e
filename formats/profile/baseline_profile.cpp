#include "formats/profile/baseline_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "formats/dex/writer.h"
#include "formats/package/compression.h"
#include "formats/profile/binary_profile.h"
#include "formats/profile/text_profile.h"

namespace dexmill::profile {
namespace {

std::span<const uint32_t> ids_of(const dex::DexFile& file, dex::RefKind kind) {
  return (*file.indices)[size_t(kind)];
}

std::string metadata_name(std::string_view profile_name) {
  return fmt::format("{}m", profile_name);
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// The files of a version 041 container share one entry, whose CRC is the checksum of none of them.
bool shares_its_entry(const dex::Program& program, const dex::DexFile& file) {
  return std::ranges::count(program.files, file.name, &dex::DexFile::name) > 1;
}

uint32_t checksum_of(const package::Package& package, const dex::DexFile& file) {
  const package::ZipEntry* entry = package.zip().find(file.name);
  return entry != nullptr ? entry->crc : package::crc32(package.code()[file.input].bytes);
}

const dex::DexFile* find_file(const package::Package& package, const dex::Program& program,
                              const DexProfile& entry) {
  const dex::DexFile* found = nullptr;
  for (const dex::DexFile& file : program.files) {
    if (ids_of(file, dex::RefKind::kMethod).size() != entry.method_flags.size() ||
        checksum_of(package, file) != entry.checksum || shares_its_entry(program, file)) {
      continue;
    }
    if (found == nullptr || entry.key == base_name(file.name)) found = &file;
  }
  return found;
}

void add_rules(const DexProfile& entry, std::span<const DexMetadata> metadata,
               const dex::DexFile& file, BaselineProfile& profile) {
  const std::span<const uint32_t> methods = ids_of(file, dex::RefKind::kMethod);
  for (size_t index = 0; index < methods.size(); ++index) {
    profile.rules.add(dex::MethodId(methods[index]), entry.method_flags[index]);
  }
  // Version 015 numbers the types that the file does not name after those that it does.
  const std::span<const uint32_t> types = ids_of(file, dex::RefKind::kType);
  for (const uint16_t index : entry.types) {
    if (index < types.size()) profile.rules.add(dex::TypeId(types[index]));
  }
  const auto listed = std::ranges::find(metadata, entry.key, &DexMetadata::key);
  if (listed == metadata.end()) return;
  for (const uint16_t index : listed->class_definitions) {
    if (index < file.classes.size()) profile.metadata_classes.push_back(file.classes[index].type);
  }
}

Result<BaselineProfile> read_own(const package::Package& package, const package::ZipEntry& source,
                                 const dex::Program& program, std::vector<std::string>& warnings) {
  const Buffer bytes = TRY(package.zip().read(source, kMaxProfileBytes));
  Buffer metadata;
  if (const package::ZipEntry* entry = package.zip().find(metadata_name(source.name))) {
    Result<Buffer> read = package.zip().read(*entry, kMaxProfileBytes);
    if (read) metadata = *std::move(read);
  }
  return read_binary_profile(source.name, bytes, metadata, package, program, warnings)
      .within(source.name);
}

// The positions in `table` of the types that have a rule.
std::vector<uint16_t> positions_of(std::span<const dex::TypeId> table, const RuleSet& rules) {
  std::vector<uint16_t> positions;
  for (size_t index = 0; index < table.size(); ++index) {
    if (rules.has_class(table[index])) positions.push_back(index);
  }
  return positions;
}

// Those for names that the output has.
RuleSet present_rules(const RuleSet& rules, const dex::WrittenProgram& written) {
  RuleSet named;
  for (const dex::WrittenTables& tables : written.tables) {
    for (const dex::TypeId type : tables.types) named.add(type);
    for (const dex::MethodId method : tables.methods) named.add(method, rules.flags(method));
  }
  RuleSet present;
  for (const dex::TypeId type : rules.classes()) {
    if (named.has_class(type)) present.add(type);
  }
  for (const dex::MethodId method : rules.methods()) present.add(method, named.flags(method));
  return present;
}

std::optional<std::string> key_of(const dex::DexFile& file, const BaselineProfile& profile) {
  if (file.module == 0) return std::string(base_name(file.name));
  const auto known = profile.feature_keys.find(file.name);
  return known == profile.feature_keys.end() ? std::nullopt : std::optional(known->second);
}

}  // namespace

Result<BaselineProfile> read_binary_profile(std::string_view name, Bytes profile, Bytes metadata,
                                            const package::Package& package,
                                            const dex::Program& program,
                                            std::vector<std::string>& warnings) {
  const std::vector<DexProfile> entries = TRY(decode_profile(profile));
  Result<std::vector<DexMetadata>> listed;
  if (!metadata.empty()) listed = decode_metadata(metadata);
  if (!listed) {
    warnings.push_back(fmt::format("{}: {}; it is made anew from the profile", metadata_name(name),
                                   listed.error().message));
    listed = {};
  }
  BaselineProfile read;
  for (const DexProfile& entry : entries) {
    const size_t count =
        entry.types.size() + entry.method_flags.size() - std::ranges::count(entry.method_flags, 0);
    read.entries += count;
    const dex::DexFile* file = find_file(package, program, entry);
    if (file == nullptr) {
      warnings.push_back(fmt::format(
          "{}: its rules for {:?} are dropped: no DEX file has that checksum, so they were made "
          "for another build",
          name, entry.key));
      continue;
    }
    read.matched += count;
    if (file->module != 0) read.feature_keys[file->name] = entry.key;
    add_rules(entry, *listed, *file, read);
  }
  return read;
}

BaselineProfile read_baseline_profile(const package::Package& package, const dex::Program& program,
                                      std::vector<std::string>& warnings) {
  if (package.profile() == nullptr) return {};
  Result<BaselineProfile> profile = read_own(package, *package.profile(), program, warnings);
  if (profile) return *std::move(profile);
  warnings.push_back(fmt::format("{}; the profile is dropped", profile.error().message));
  return {};
}

EncodedProfile encode_baseline_profile(const BaselineProfile& profile, const dex::Program& program,
                                       const dex::WrittenProgram& written) {
  if (profile.rules.empty()) return {};
  RuleSet listed;
  for (const dex::TypeId type : profile.rules.classes()) listed.add(type);
  for (const dex::TypeId type : profile.metadata_classes) listed.add(type);

  std::vector<DexProfile> entries;
  std::vector<DexMetadata> metadata;
  for (size_t at = 0; at < program.files.size() && entries.size() < kMaxProfiledFiles; ++at) {
    const dex::DexFile& file = program.files[at];
    const std::optional<std::string> key = key_of(file, profile);
    // ART refuses a profile that has a key twice. The base module's files come first.
    if (!key || shares_its_entry(program, file) ||
        std::ranges::count(entries, *key, &DexProfile::key) != 0) {
      continue;
    }
    const dex::WrittenTables& tables = written.tables[at];
    DexProfile entry{.key = *key, .types = positions_of(tables.types, profile.rules)};
    for (const dex::MethodId method : tables.methods) {
      entry.method_flags.push_back(profile.rules.flags(method));
    }
    if (entry.types.empty() && std::ranges::none_of(entry.method_flags, std::identity())) continue;
    const auto bytes = std::ranges::find(written.files, file.name, &dex::WrittenFile::name);
    entry.checksum = package::crc32(bytes->bytes);
    entries.push_back(std::move(entry));
    metadata.push_back({*key, uint32_t(tables.types.size()), positions_of(tables.classes, listed)});
  }
  std::string text = to_text(present_rules(profile.rules, written), program.symbols);
  if (entries.empty()) return {.text = std::move(text)};
  return {encode_profile(entries), encode_metadata(metadata), std::move(text)};
}

void add_changes(const package::Package& package, const EncodedProfile& encoded,
                 std::vector<package::Change>& changes) {
  const bool is_app =
      package.kind() == package::Kind::kApk || package.kind() == package::Kind::kBundle;
  if (package.profile() == nullptr && (!is_app || encoded.profile.empty())) return;
  const auto add = [&](std::string name, Bytes content) {
    // The app opens them by file descriptor, and gives up on a deflated entry.
    changes.push_back({.name = std::move(name),
                       .content = content.empty() ? std::nullopt : std::optional(content),
                       .must_be_stored = package.kind() != package::Kind::kBundle});
  };
  add(package.profile_name(), encoded.profile);
  add(metadata_name(package.profile_name()), encoded.metadata);
}

}  // namespace dexmill::profile
