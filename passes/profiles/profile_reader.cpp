#include "passes/profiles/profile_reader.h"

#include <algorithm>

#include "formats/config/text_position.h"
#include "formats/profile/baseline_profile.h"
#include "formats/profile/binary_profile.h"
#include "formats/profile/redex_profiles.h"
#include "formats/profile/text_profile.h"
#include "passes/profiles/block_matching.h"

namespace dexmill::passes {
namespace {

using namespace std::string_view_literals;
using profile::TextKind;

constexpr size_t kMaxTextMegabytes = 256;
constexpr size_t kMaxInteractions = 256;
constexpr std::string_view kArtInteraction = "art-profile";
constexpr MethodStats kHotInArtProfile{.calls = 100, .appear100 = 100, .rank100 = 50};

template <class Entry>
std::vector<std::string_view> names_of(const std::vector<Entry>& entries) {
  std::vector<std::string_view> names;
  names.reserve(entries.size());
  for (const Entry& entry : entries) names.push_back(entry.name);
  return names;
}

// A `.dm` file is a zip that has the profile.
Result<Buffer> unzip_profile(Bytes content) {
  const package::Zip zip = TRY(package::Zip::open(content));
  const package::ZipEntry* entry = zip.find("primary.prof");
  if (entry == nullptr) {
    return Error::bad_input("it is a zip with no primary.prof. Unzip it and give the profile.");
  }
  return zip.read(*entry, profile::kMaxProfileBytes);
}

}  // namespace

ProfileReader::ProfileReader(const Input& input, profile::RuleSet own)
    : input_(input), definitions_(input.program, input.mapping, input.parallel_for) {
  profiles_.baseline = std::move(own);
}

Result<ProfileFit> ProfileReader::read(std::string_view name, Bytes content, Use use) {
  const std::string_view magic = as_text(content).substr(0, 4);
  if (magic == "pro\0"sv) return read_binary(name, content, use);
  if (magic == "PK\3\4") return read_binary(name, TRY(unzip_profile(content)), use);
  if (magic == "prm\0"sv) {
    return Error::bad_input("it is only a profile's metadata. Give the .prof file beside it.");
  }
  const std::string_view text = TRY(config::plain_text(as_text(content), kMaxTextMegabytes));
  const TextKind kind = profile::kind_of_text(text);
  if (kind == TextKind::kArtRules) return read_rules(text, use);
  if (kind == TextKind::kClassList) return read_classes(text, use);
  if (use == Use::kStartup) {
    return Error::bad_input(
        "it holds counts, which go with --profile. A startup profile has ART's rules, as "
        "startup-prof.txt does.");
  }
  return kind == TextKind::kBlockCsv ? read_blocks(text)
                                     : read_methods(text, kind == TextKind::kMethodCsv);
}

ProfileFit ProfileReader::fit_of(std::string_view kind, size_t entries, size_t matched) const {
  return {kind, entries, matched,
          input_.mapping == nullptr
              ? "If the input is minified and the profile has the original names, give --mapping. "
                "Otherwise it is for another app."
              : "Neither the input's names nor the mapping's fit it, so it is for another app."};
}

Result<ProfileFit> ProfileReader::read_binary(std::string_view name, Bytes content, Use use) {
  const profile::BaselineProfile read = TRY(profile::read_binary_profile(
      name, content, {}, input_.package, input_.program, input_.warnings));
  profile::RuleSet& rules = use == Use::kStartup ? profiles_.startup : profiles_.baseline;
  for (const dex::TypeId type : read.rules.classes()) rules.add(type);
  for (const dex::MethodId method : read.rules.methods())
    rules.add(method, read.rules.flags(method));
  return ProfileFit{"art-binary", read.entries, read.matched,
                    "No DEX file has a checksum that it gives, so it is for another build. Give "
                    "the profile as text."};
}

Result<ProfileFit> ProfileReader::read_rules(std::string_view text, Use use) {
  const std::vector<profile::TextRule> read = TRY(profile::read_text_rules(text));
  const Matches matches = TRY(definitions_.match(names_of(read)));
  profile::RuleSet& rules = use == Use::kStartup ? profiles_.startup : profiles_.baseline;
  for (const auto [entry, definition] : matches.all) {
    if (definition->method == nullptr) {
      rules.add(definition->owner);
    } else {
      // A startup profile's flags mean nothing, and may be left out.
      rules.add(definition->method->id,
                use == Use::kStartup ? uint8_t{profile::kStartup} : read[entry].flags);
    }
  }
  return fit_of("art-text", read.size(), matches.entries_matched);
}

Result<ProfileFit> ProfileReader::read_classes(std::string_view text, Use use) {
  const std::vector<std::string> read = TRY(profile::read_class_list(text));
  const Matches matches =
      TRY(definitions_.match(std::vector<std::string_view>(read.begin(), read.end())));
  profile::RuleSet& rules = use == Use::kStartup ? profiles_.startup : profiles_.coldstart;
  for (const Match& match : matches.all) rules.add(match.definition->owner);
  return fit_of("class-list", read.size(), matches.entries_matched);
}

Interaction& ProfileReader::interaction(std::string_view name) {
  const auto known = interactions_.find(name);
  if (known != interactions_.end()) return known->second;
  return interactions_.try_emplace(std::string(name), std::string(name), true).first->second;
}

Result<ProfileFit> ProfileReader::read_methods(std::string_view text, bool is_csv) {
  const std::vector<profile::MethodRow> rows =
      TRY(is_csv ? profile::read_method_csv(text) : profile::read_call_counts(text));
  const Matches matches = TRY(definitions_.match(names_of(rows)));
  for (const auto [entry, definition] : matches.all) {
    const profile::MethodRow& row = rows[entry];
    interaction(row.interaction)
        .add_row(definition->method->id, {row.calls, row.appear100, row.rank100});
    if (interactions_.size() > kMaxInteractions) {
      return Error::of(ErrorKind::kTooLarge, "there are over {} interactions", kMaxInteractions);
    }
  }
  return fit_of(is_csv ? "method-csv" : "call-counts", rows.size(), matches.entries_matched);
}

Result<ProfileFit> ProfileReader::read_blocks(std::string_view text) {
  const std::vector<profile::BlockRow> rows = TRY(profile::read_block_csv(text));
  const Matches matches = TRY(definitions_.match(names_of(rows)));
  std::vector<bool> fits(rows.size());
  for (const auto [entry, definition] : matches.all) {
    const dex::Method& method = *definition->method;
    if (method.code == nullptr) continue;
    std::optional<std::vector<BlockSpan>> spans =
        match_blocks(*method.code, rows[entry].shape, input_.program.symbols, input_.min_sdk);
    if (!spans) continue;
    interaction(rows[entry].interaction).add_blocks(method.id, *std::move(spans));
    fits[entry] = true;
  }
  ProfileFit fit = fit_of("block-csv", rows.size(), std::ranges::count(fits, true));
  if (matches.entries_matched > 0) {
    fit.likely_cause =
        "It names methods of the input, but with other blocks, so it is for another build.";
  }
  return fit;
}

Profiles ProfileReader::finish() && {
  const dex::Symbols& symbols = input_.program.symbols;
  for (const dex::MethodId method : profiles_.startup.methods()) {
    profiles_.startup.add(symbols.method(method).owner);
  }
  Interaction art(std::string(kArtInteraction), false);
  for (const dex::MethodId method : profiles_.baseline.methods()) {
    if ((profiles_.art_flags(method) & profile::kHot) != 0) art.add_row(method, kHotInArtProfile);
  }
  if (!art.methods().empty()) interactions_.emplace(kArtInteraction, std::move(art));
  for (auto& [name, each] : interactions_) profiles_.interactions.push_back(std::move(each));
  return std::move(profiles_);
}

}  // namespace dexmill::passes
