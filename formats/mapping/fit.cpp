#include "formats/mapping/fit.h"

#include <fmt/format.h>
#include <openssl/sha.h>

#include <unordered_set>

#include "formats/dex/marker.h"
#include "formats/mapping/java_names.h"
#include "formats/mapping/text.h"

namespace dexmill::mapping {
namespace {

Status check_map_id(const Mapping& mapping, const dex::Program& program) {
  std::string other;
  for (const dex::Marker& marker : dex::markers_of(program)) {
    if (marker.tool != "R8" || marker.pg_map_id.empty()) continue;
    if (marker.pg_map_id == mapping.map_id()) return {};
    other = marker.pg_map_id;
  }
  if (other.empty() || mapping.map_id().empty()) return {};
  return Error::bad_input(
      "it is the mapping of another build: its pg_map_id is {}, but the code's is {}. Give the "
      "mapping.txt that was written with this input.",
      mapping.map_id(), other);
}

// Such as `La/b/c0;`.
bool has_minified_name(std::string_view descriptor) {
  constexpr size_t kMostLetters = 2;
  descriptor = descriptor.substr(1, descriptor.size() - 2);
  const std::string_view name = descriptor.substr(descriptor.find_last_of("/$") + 1);
  return !name.empty() && name.size() <= kMostLetters && name[0] >= 'a' && name[0] <= 'z';
}

// R8 hashes all that follows the line with the hash. False if there is no such line.
bool fails_its_hash(const Mapping& mapping) {
  constexpr std::string_view kLine = "# pg_map_hash: SHA-256 ";
  const size_t at = mapping.header().find(kLine);
  if (at == std::string_view::npos) return false;
  std::string_view rest(mapping.header().begin() + at + kLine.size(), mapping.text().end());
  const std::string_view stated = trimmed(take_until(rest, '\n'));
  std::string body(rest);
  std::erase(body, '\r');
  std::array<uint8_t, SHA256_DIGEST_LENGTH> digest{};
  SHA256(as_bytes(body).data(), body.size(), digest.data());
  return stated != fmt::format("{:02x}", fmt::join(digest, ""));
}

// Rules would not find a renamed class that the mapping has lost. Neither sign is enough by itself:
// R8 may omit a class that kept its short name, and builds append to mappings.
Status check_is_whole(const Mapping& mapping, const dex::Program& program) {
  for (const dex::DexFile& file : program.files) {
    const auto is_of_library = [&](dex::StringId marker) {
      return program.symbols.text(marker).starts_with("~~L8");
    };
    if (std::ranges::any_of(file.markers, is_of_library)) continue;
    for (const dex::Class& input : file.classes) {
      const std::string_view descriptor = program.symbols.descriptor(input.type);
      if (!has_minified_name(descriptor) || descriptor.starts_with("Lj$/") ||
          mapping.find(java_type(descriptor)) != nullptr) {
        continue;
      }
      if (!fails_its_hash(mapping)) return {};
      return Error::bad_input(
          "it does not list the class {}, and does not match its own pg_map_hash, so it was cut "
          "short or edited. Give the mapping.txt that R8 wrote, whole.",
          java_type(descriptor));
    }
  }
  return {};
}

// A member that the mapping lists for this class and that the class does not have.
std::string_view missing_member(const MappedClass& mapped, const dex::Symbols& symbols,
                                const dex::Class& input) {
  std::unordered_set<std::string> names;
  for (const dex::Field& field : input.fields) {
    names.insert(utf8(symbols.text(symbols.field(field.id).name)));
  }
  for (const dex::Method& method : input.methods) {
    names.insert(utf8(symbols.text(symbols.method(method.id).name)));
  }
  for (const Member& member : mapped.members()) {
    if (!names.contains(std::string(member.new_name))) return member.new_name;
  }
  return {};
}

}  // namespace

// ProGuard leaves no marker. Libraries that come minified are a small part of an app that is not.
bool is_minified(const dex::Program& program) {
  constexpr size_t kFewestShortNames = 10;
  constexpr size_t kClassesPerShortName = 4;
  for (const dex::Marker& marker : dex::markers_of(program)) {
    if (marker.tool == "R8" && !marker.pg_map_id.empty()) return true;
  }
  size_t classes = 0;
  size_t short_names = 0;
  for (const dex::DexFile& file : program.files) {
    classes += file.classes.size();
    for (const dex::Class& input : file.classes) {
      if (has_minified_name(program.symbols.descriptor(input.type))) ++short_names;
    }
  }
  return short_names >= kFewestShortNames && short_names * kClassesPerShortName >= classes;
}

// One mapping covers all splits of an app, so most of its classes may be absent. But short names
// recur from build to build, so the members of those that are present are compared too.
Status check_fit(const Mapping& mapping, const dex::Program& program) {
  constexpr size_t kSampledClasses = 500;
  constexpr size_t kClassesPerMisfit = 10;
  TRY(check_map_id(mapping, program));
  TRY(check_is_whole(mapping, program));
  // Ours keep the entries of members that were removed.
  const bool lists_only_present = !mapping.text().starts_with(kOwnHeader);
  if (mapping.classes().empty() && lists_only_present && is_minified(program)) {
    return Error::bad_input("it lists no class. Give the mapping.txt that R8 wrote, whole.");
  }
  const dex::Symbols& symbols = program.symbols;
  IdVector<dex::TypeId, const dex::Class*> defined(symbols.type_count());
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& input : file.classes) defined[input.type] = &input;
  }
  const auto class_named = [&](std::string_view name) {
    const dex::TypeId type = symbols.find_type(descriptor_of(name));
    return type ? defined[type] : nullptr;
  };
  const std::span<const MappedClass> classes = mapping.classes();
  size_t fits = 0;
  std::vector<std::string> misfits;
  for (size_t index = 0; index < classes.size();
       index += fits + misfits.size() == 0 ? 1 : classes.size() / kSampledClasses + 1) {
    const MappedClass& mapped = classes[index];
    if (const dex::Class* input = class_named(mapped.name)) {
      const std::string_view missing =
          lists_only_present ? missing_member(mapped, symbols, *input) : "";
      if (missing.empty()) {
        ++fits;
      } else {
        misfits.push_back(fmt::format("class {} has no member {}", mapped.name, missing));
      }
    } else if (class_named(mapped.original) != nullptr && !mapping.find(mapped.original)) {
      misfits.push_back(fmt::format("class {} is not renamed to {}", mapped.original, mapped.name));
    }
  }
  if (classes.empty() || misfits.size() * kClassesPerMisfit < fits) return {};
  return Error::bad_input(
      "its classes do not fit the input, where {}. Give the mapping.txt that was written with this "
      "input.",
      misfits.empty() ? fmt::format("none of them is, such as {}", classes[0].name) : misfits[0]);
}

}  // namespace dexmill::mapping
