#include "formats/profile/text_profile.h"

#include <algorithm>
#include <array>
#include <optional>

#include "formats/profile/text_lines.h"

namespace dexmill::profile {
namespace {

constexpr size_t kNowhere = std::string_view::npos;
constexpr std::array<std::pair<char, MethodFlag>, 3> kLetters = {
    {{'H', kHot}, {'S', kStartup}, {'P', kPostStartup}}};

uint8_t take_flags(std::string_view& line) {
  uint8_t flags = 0;
  for (; !line.empty(); line.remove_prefix(1)) {
    const auto* letter = std::ranges::find(kLetters, line[0], &std::pair<char, MethodFlag>::first);
    if (letter == kLetters.end()) break;
    flags |= letter->second;
  }
  return flags;
}

std::optional<TextRule> read_rule(std::string_view line) {
  line = trimmed(line.substr(0, line.find('#')));
  const uint8_t flags = take_flags(line);
  if (const size_t close = line.find(')'); close != kNowhere) {
    std::string name = method_spelling(line.substr(0, line.find('+', close)));
    if (name.empty()) return std::nullopt;
    return TextRule{std::move(name), flags};
  }
  // An array's rule stands for its elements' class. One of primitives matches nothing.
  const bool is_array = line.starts_with('[');
  line.remove_prefix(std::min(line.find_first_not_of('['), line.size()));
  const bool is_class = line.starts_with('L') && (line.ends_with(';') || line.ends_with("**")) &&
                        line.find_first_of(".(") == kNowhere;
  if (flags != 0 || !(is_class || (is_array && line.size() == 1))) return std::nullopt;
  return TextRule{std::string(line)};
}

bool is_within_part(char letter) { return std::string_view(".:()").find(letter) == kNowhere; }
bool is_within_name(char letter) {
  return letter != '/' && letter != ';' && is_within_part(letter);
}

}  // namespace

std::string method_spelling(std::string_view text) {
  const size_t open = text.find('(');
  const size_t close = text.find(')');
  if (open == kNowhere || close == kNowhere || close < open || close + 1 == text.size() ||
      (text[0] != 'L' && text[0] != '[') || text.find_first_of(".,\t", open) != kNowhere) {
    return {};
  }
  const std::string_view head = text.substr(0, open);
  const size_t dot = head.find('.');
  if (dot != kNowhere) {
    return head.ends_with(':') && head.rfind('.') == dot ? std::string(text) : std::string();
  }
  const size_t arrow = head.find("->");
  if (arrow == kNowhere) return {};
  return fmt::format("{}.{}:{}", head.substr(0, arrow), head.substr(arrow + 2), text.substr(open));
}

Result<std::vector<TextRule>> read_text_rules(std::string_view text) {
  std::vector<TextRule> rules;
  for (TextLines lines(text); lines.next();) {
    std::optional<TextRule> rule = read_rule(lines.line());
    if (!rule) {
      return lines.is_not(
          "a profile rule. Write a class as Lcom/example/A; and a method as "
          "HSPLcom/example/A;->name(I)V, and start a comment with #.");
    }
    rules.push_back(*std::move(rule));
  }
  return rules;
}

// Keeps every length of the name that the pattern so far can match, so nothing is tried twice.
bool matches(std::string_view pattern, std::string_view name) {
  std::string reached(name.size() + 1, 0);
  reached[0] = 1;
  for (size_t at = 0; at < pattern.size(); ++at) {
    const char sign = pattern[at];
    if (sign == '*') {
      const bool is_double = pattern.substr(at).starts_with("**");
      at += is_double;
      for (size_t end = 0; end < name.size(); ++end) {
        if (reached[end] != 0 && (is_double ? is_within_part : is_within_name)(name[end])) {
          reached[end + 1] = 1;
        }
      }
      continue;
    }
    for (size_t end = name.size(); end-- > 0;) {
      const char letter = name[end];
      const bool fits =
          sign == '?' ? is_within_name(letter) && letter != '$' && letter != '-' : sign == letter;
      reached[end + 1] = char(reached[end] != 0 && fits);
    }
    reached[0] = 0;
    if (reached.find(char{1}) == kNowhere) return false;
  }
  return reached.back() != 0;
}

std::string to_text(const RuleSet& rules, const dex::Symbols& symbols) {
  std::string text;
  for (const dex::TypeId type : rules.classes()) text.append(symbols.descriptor(type)) += '\n';
  for (const dex::MethodId id : rules.methods()) {
    for (const auto& [letter, flag] : kLetters) {
      if ((rules.flags(id) & flag) != 0) text += letter;
    }
    const dex::MethodRef& method = symbols.method(id);
    text.append(symbols.descriptor(method.owner)).append("->").append(symbols.text(method.name));
    text.append(symbols.spell(method.proto)) += '\n';
  }
  return text;
}

}  // namespace dexmill::profile
