// A line of seeds.txt is `p.A`, `p.A: int count`, `p.A: void add(int,p.B)` or `p.A: A(int)`.
// Its names have no wildcards, whatever characters are in them.
#include <algorithm>

#include "formats/config/text_position.h"
#include "formats/rules/rules.h"

namespace dexmill::rules {
namespace {

constexpr size_t kMaxMegabytes = 256;
constexpr size_t kAbsent = std::string_view::npos;

// Takes from `text` all up to the first of `separators`, and that.
std::string_view take_until(std::string_view& text, std::string_view separators) {
  const std::string_view taken = text.substr(0, text.find_first_of(separators));
  text.remove_prefix(std::min(taken.size() + 1, text.size()));
  return taken;
}

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

std::optional<MemberSpec> parse_member(std::string_view text) {
  MemberSpec spec{.fields = !text.ends_with(')'), .methods = text.ends_with(')')};
  if (spec.methods != (text.find('(') != kAbsent)) return std::nullopt;
  std::string_view head = take_until(text, "(");
  if (head.find(' ') != kAbsent) {
    spec.type = NamePattern::exactly(take_until(head, " "));
  } else if (spec.fields) {
    return std::nullopt;
  } else if (head != "<clinit>") {
    head = "<init>";
  }
  spec.name = NamePattern::exactly(head);
  spec.parameters.clear();
  while (text.size() > 1) {
    spec.parameters.emplace_back(NamePattern::exactly(trimmed(take_until(text, ",)"))));
  }
  return spec;
}

}  // namespace

Status parse_seeds(const std::string& name, std::string_view text, Rules& rules) {
  text = TRY(config::plain_text(text, kMaxMegabytes).within(name));
  const config::TextPositions positions(text);
  std::string_view previous_owner;  // If the last rule is for members.
  for (std::string_view rest = text; !rest.empty();) {
    const size_t start = text.size() - rest.size();
    std::string_view line = trimmed(take_until(rest, "\r\n"));
    if (line.empty() || line.starts_with('#')) continue;
    const bool is_member = line.find(':') != kAbsent;
    const std::string_view owner = take_until(line, ":");
    std::optional<MemberSpec> member = is_member ? parse_member(trimmed(line)) : std::nullopt;
    if (owner.empty() || owner.find(' ') != kAbsent || is_member != member.has_value()) {
      return Error::bad_input(
          "{}, {}: expected a class, or a class, a colon and a member, as in R8's seeds.txt", name,
          positions.describe(start));
    }
    if (!is_member || owner != previous_owner) {
      rules.keep.push_back({.origin = fmt::format("{}, {}", name, positions.describe(start)),
                            .keeps = is_member ? Keeps::kMembers : Keeps::kClassAndMembers,
                            .is_seed = true,
                            .target = {.names = {{{NamePattern::exactly(owner)}}}}});
    }
    previous_owner = is_member ? owner : "";
    if (member) rules.keep.back().target.members.push_back(*std::move(member));
  }
  return {};
}

}  // namespace dexmill::rules
