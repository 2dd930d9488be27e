#include "formats/profile/baseline_profile.h"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <span>

#include "formats/package/compression.h"
#include "formats/profile/binary_profile.h"

namespace dexmill::profile {
namespace {

constexpr uint64_t kMaxProfileBytes = uint64_t{64} << 20;

template <class Decode>
auto read_entry(const package::Zip& zip, const package::ZipEntry& entry, Decode decode)
    -> decltype(decode(Bytes())) {
  const Buffer bytes = TRY(zip.read(entry, kMaxProfileBytes));
  return decode(bytes).within(entry.name);
}

std::span<const uint32_t> ids_of(const dex::DexFile& file, dex::RefKind kind) {
  return (*file.indices)[size_t(kind)];
}

std::string metadata_name(std::string_view profile_name) {
  return fmt::format("{}m", profile_name);
}

std::string_view base_name(std::string_view path) { return path.substr(path.rfind('/') + 1); }

// The files of a version 041 container share one entry, whose CRC is the checksum of none of them.
bool shares_its_input(const dex::Program& program, const dex::DexFile& file) {
  return std::ranges::count(program.files, file.input, &dex::DexFile::input) > 1;
}

const dex::DexFile* find_file(const package::Package& package, const dex::Program& program,
                              const DexProfile& entry) {
  const dex::DexFile* found = nullptr;
  for (const dex::DexFile& file : program.files) {
    const std::string& name = package.code()[file.input].name;
    if (package.zip().find(name)->crc != entry.checksum ||
        ids_of(file, dex::RefKind::kMethod).size() != entry.method_flags.size() ||
        shares_its_input(program, file)) {
      continue;
    }
    if (found == nullptr || entry.key == base_name(name)) found = &file;
  }
  return found;
}

void add_rules(const DexProfile& entry, std::span<const DexMetadata> metadata,
               const dex::DexFile& file, FileRules& rules) {
  const std::span<const uint32_t> methods = ids_of(file, dex::RefKind::kMethod);
  for (size_t index = 0; index < methods.size(); ++index) {
    if (entry.method_flags[index] == 0) continue;
    rules.methods.push_back({dex::MethodId(methods[index]), entry.method_flags[index]});
  }
  // Version 015 numbers the types that the file does not name after those that it does.
  const std::span<const uint32_t> types = ids_of(file, dex::RefKind::kType);
  for (const uint16_t index : entry.types) {
    if (index < types.size()) rules.classes.emplace_back(types[index]);
  }
  const auto listed = std::ranges::find(metadata, entry.key, &DexMetadata::key);
  if (listed == metadata.end()) return;
  for (const uint16_t index : listed->class_definitions) {
    if (index < file.classes.size()) rules.metadata_classes.push_back(file.classes[index].type);
  }
}

std::vector<DexMetadata> read_metadata(const package::Zip& zip, std::string_view profile_name,
                                       std::vector<std::string>& warnings) {
  const package::ZipEntry* entry = zip.find(metadata_name(profile_name));
  if (entry == nullptr) return {};
  Result<std::vector<DexMetadata>> metadata = read_entry(zip, *entry, decode_metadata);
  if (metadata) return *std::move(metadata);
  warnings.push_back(fmt::format("{}; it is made anew from the profile", metadata.error().message));
  return {};
}

// The positions in `table` of the types that are `chosen`.
std::vector<uint16_t> positions_of(std::span<const dex::TypeId> table,
                                   const std::vector<bool>& chosen) {
  std::vector<uint16_t> positions;
  for (size_t index = 0; index < table.size(); ++index) {
    if (chosen[table[index].index]) positions.push_back(index);
  }
  return positions;
}

}  // namespace

BaselineProfile read_baseline_profile(const package::Package& package, const dex::Program& program,
                                      std::vector<std::string>& warnings) {
  const package::ZipEntry* source = package.profile();
  if (source == nullptr) return {};
  const Result<std::vector<DexProfile>> entries =
      read_entry(package.zip(), *source, decode_profile);
  if (!entries) {
    warnings.push_back(fmt::format("{}; the profile is dropped", entries.error().message));
    return {};
  }
  const std::vector<DexMetadata> metadata = read_metadata(package.zip(), source->name, warnings);

  std::map<uint32_t, FileRules> by_file;
  for (const DexProfile& entry : *entries) {
    const dex::DexFile* file = find_file(package, program, entry);
    if (file == nullptr) {
      warnings.push_back(fmt::format(
          "{}: its rules for {:?} are dropped: no DEX file has that checksum, so they were made "
          "for another build",
          source->name, entry.key));
      continue;
    }
    const auto index = uint32_t(file - program.files.data());
    FileRules& rules = by_file[index];
    rules.file = index;
    // Only the build that made the bundle knows what it calls a feature module's file.
    rules.key = file->module == 0 ? base_name(package.code()[file->input].name) : entry.key;
    add_rules(entry, metadata, *file, rules);
  }
  BaselineProfile profile;
  for (auto& [index, rules] : by_file) profile.files.push_back(std::move(rules));
  return profile;
}

EncodedProfile encode_baseline_profile(const BaselineProfile& profile, const dex::Program& program,
                                       const dex::WrittenProgram& written) {
  if (profile.files.empty()) return {};
  std::vector<DexProfile> entries;
  std::vector<DexMetadata> metadata;
  for (const FileRules& rules : profile.files) {
    const dex::WrittenTables& tables = written.tables[rules.file];
    const Buffer& bytes = written.files[program.files[rules.file].input].bytes;
    DexProfile entry{.key = rules.key, .checksum = package::crc32(bytes)};

    IdVector<dex::MethodId, uint8_t> flags(program.symbols.method_count());
    for (const MethodRule& rule : rules.methods) flags[rule.method] |= rule.flags;
    for (const dex::MethodId method : tables.methods) entry.method_flags.push_back(flags[method]);

    std::vector<bool> chosen(program.symbols.type_count());
    for (const dex::TypeId type : rules.classes) chosen[type.index] = true;
    entry.types = positions_of(tables.types, chosen);
    entries.push_back(std::move(entry));

    for (const dex::TypeId type : rules.metadata_classes) chosen[type.index] = true;
    metadata.push_back({.key = rules.key,
                        .type_count = uint32_t(tables.types.size()),
                        .class_definitions = positions_of(tables.classes, chosen)});
  }
  return {encode_profile(entries), encode_metadata(metadata)};
}

void add_changes(const package::Package& package, const EncodedProfile& encoded,
                 std::vector<package::Change>& changes) {
  const package::ZipEntry* entry = package.profile();
  if (entry == nullptr) return;
  const auto add = [&](std::string name, Bytes content) {
    // The app opens them by file descriptor, and gives up on a deflated entry.
    changes.push_back({.name = std::move(name),
                       .content = content.empty() ? std::nullopt : std::optional(content),
                       .must_be_stored = package.kind() != package::Kind::kBundle});
  };
  add(std::string(entry->name), encoded.profile);
  add(metadata_name(entry->name), encoded.metadata);
}

}  // namespace dexmill::profile
