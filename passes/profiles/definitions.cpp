#include "passes/profiles/definitions.h"

#include <algorithm>

#include "formats/mapping/original_names.h"
#include "formats/profile/text_profile.h"

namespace dexmill::passes {
namespace {

// Hundreds of times what real profiles need.
constexpr uint64_t kMaxWildcardTests = 20'000'000;

void name_class(const dex::Class& owner, const dex::Symbols& symbols,
                const mapping::Mapping* mapping, std::span<Definition> named) {
  std::optional<mapping::OriginalClass> original;
  if (mapping != nullptr) original = mapping::original_names(*mapping, symbols, owner);
  named[0] = {original ? original->descriptor : std::string(symbols.descriptor(owner.type)),
              owner.type};
  for (size_t at = 0; at < owner.methods.size(); ++at) {
    const mapping::OriginalMember* was = original ? &original->methods[at] : nullptr;
    named[at + 1] = {was != nullptr
                         ? fmt::format("{}.{}:{}", was->owner, was->name, was->descriptor)
                         : symbols.spell(owner.methods[at].id),
                     owner.type, &owner.methods[at]};
  }
}

Result<Matches> match_among(std::span<const Definition> sorted,
                            std::span<const std::string_view> entries) {
  Matches matches;
  uint64_t tests = 0;
  for (uint32_t entry = 0; entry < entries.size(); ++entry) {
    const std::string_view prefix = profile::literal_prefix(entries[entry]);
    const std::string_view pattern = entries[entry].substr(prefix.size());
    const size_t before = matches.all.size();
    auto next = std::ranges::lower_bound(sorted, prefix, {}, &Definition::name);
    for (; next != sorted.end() && next->name.starts_with(prefix); ++next) {
      const std::string_view rest = std::string_view(next->name).substr(prefix.size());
      if (pattern.empty() && !rest.empty()) break;
      if (++tests > kMaxWildcardTests) {
        return Error::of(ErrorKind::kTooLarge,
                         "too many of its rules have wildcards. Start each with a package's name.");
      }
      if (pattern.empty() || profile::matches(pattern, rest))
        matches.all.push_back({entry, &*next});
    }
    matches.entries_matched += matches.all.size() > before;
  }
  return matches;
}

}  // namespace

std::vector<Definition> Definitions::list(const mapping::Mapping* mapping) const {
  std::vector<std::pair<const dex::Class*, size_t>> starts;
  size_t count = 0;
  for (const dex::DexFile& file : program_.files) {
    for (const dex::Class& owner : file.classes) {
      starts.emplace_back(&owner, count);
      count += 1 + owner.methods.size();
    }
  }
  std::vector<Definition> all(count);
  constexpr size_t kParts = 16;
  parallel_for_(kParts, [&](size_t part) {
    for (size_t at = part; at < starts.size(); at += kParts) {
      name_class(*starts[at].first, program_.symbols, mapping,
                 std::span(all).subspan(starts[at].second));
    }
  });
  // Of a class that is defined twice, the definition that counts stays first.
  std::ranges::stable_sort(all, {}, &Definition::name);
  return all;
}

Result<Matches> Definitions::match(std::span<const std::string_view> entries) {
  Matches by_original;
  if (mapping_ != nullptr) {
    if (!original_) original_ = list(mapping_);
    by_original = TRY(match_among(*original_, entries));
    if (by_original.entries_matched == entries.size()) return by_original;
  }
  if (!as_in_input_) as_in_input_ = list(nullptr);
  Matches direct = TRY(match_among(*as_in_input_, entries));
  if (direct.entries_matched > by_original.entries_matched) return direct;
  return by_original;
}

}  // namespace dexmill::passes
