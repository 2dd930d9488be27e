#include "tests/ir/runner/script.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <stdexcept>

namespace dexmill::text_tests {
namespace {

constexpr std::array<std::string_view, 13> kExpectations = {
    "CHECK",     "CHECK-NEXT", "CHECK-NOT", "DEX",    "DEX-NEXT", "DEX-NOT", "METRIC",
    "UNCHANGED", "INVALID",    "FRAGILE",   "BROKEN", "REFUSED",  "OUTCOME"};

std::string_view trimmed(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \r"), text.size()));
  return text.substr(0, text.find_last_not_of(" \r") + 1);
}

// `NAME`, `NAME: text` or `NAME[sdk]: text`. Any other comment is prose.
std::optional<Directive> to_directive(std::string_view comment, uint32_t line) {
  const std::string_view name =
      comment.substr(0, comment.find_first_not_of("ABCDEFGHIJKLMNOPQRSTUVWXYZ-"));
  const std::string_view rest = comment.substr(name.size());
  if (name.size() < 3 || !(rest.empty() || rest[0] == ':' || rest[0] == '[')) return {};
  Directive directive{.name = std::string(name), .line = line};
  if (rest.starts_with('[')) directive.only_at_sdk = std::stoul(std::string(rest.substr(1)));
  if (const size_t colon = rest.find(':'); colon != std::string_view::npos) {
    directive.text = trimmed(rest.substr(colon + 1));
  }
  if (!directive.is_setting() && std::ranges::count(kExpectations, name) == 0) {
    throw std::runtime_error(fmt::format("line {}: there is no directive {}", line, name));
  }
  return directive;
}

using Words = std::vector<std::string>;
using Bindings = std::map<std::string, std::string>;

bool match_word(const std::string& pattern, const std::string& word, Bindings& bindings) {
  if (pattern.ends_with('*')) return word.starts_with(pattern.substr(0, pattern.size() - 1));
  if (!pattern.starts_with('$')) return word == pattern;
  if (bindings.contains(pattern)) return bindings[pattern] == word;
  for (const auto& [name, taken] : bindings) {
    if (taken == word) return false;
  }
  bindings[pattern] = word;
  return true;
}

std::optional<Bindings> match_line(const Directive& directive, const std::string& line,
                                   const Bindings& before) {
  const Words pattern = split(directive.text, ' ');
  const Words words = split(line, ' ');
  for (size_t start = 0; start + pattern.size() <= words.size(); ++start) {
    Bindings bindings = before;
    size_t at = 0;
    while (at < pattern.size() && match_word(pattern[at], words[start + at], bindings)) ++at;
    if (at == pattern.size()) return bindings;
  }
  return {};
}

}  // namespace

const Directive* Case::find(std::string_view name) const {
  const Directive* found = nullptr;
  for (const Directive& directive : directives) {
    if (directive.name == name) found = &directive;
  }
  return found;
}

Case Case::at_sdk(uint32_t min_sdk) const {
  Case chosen = *this;
  std::erase_if(chosen.directives, [&](const Directive& directive) {
    return directive.only_at_sdk != 0 && directive.only_at_sdk != min_sdk;
  });
  return chosen;
}

std::vector<std::string> split(std::string_view text, char separator) {
  std::vector<std::string> parts;
  while (!text.empty()) {
    const std::string_view part = text.substr(0, text.find(separator));
    text.remove_prefix(std::min(part.size() + 1, text.size()));
    if (!trimmed(part).empty()) parts.emplace_back(trimmed(part));
  }
  return parts;
}

std::vector<Case> read_cases(std::string_view file, bool is_smali) {
  const std::string_view marker = is_smali ? "# " : "// ";
  std::vector<Case> cases;
  Case current;
  std::string owner;
  for (uint32_t number = 1; !file.empty(); ++number) {
    const std::string_view line = file.substr(0, file.find('\n'));
    file.remove_prefix(std::min(line.size() + 1, file.size()));
    const size_t comment = line.find(marker);
    if (comment != std::string_view::npos) {
      const auto directive = to_directive(trimmed(line.substr(comment + marker.size())), number);
      if (directive) current.directives.push_back(*directive);
    }
    const Words words = split(line.substr(0, comment), ' ');
    if (current.line == 0 && words.empty()) continue;
    if (is_smali && current.line == 0) {
      if (words[0] == ".class") owner = words.back();
      if (words[0] != ".method") continue;
      current.smali_name = owner + '.' + words.back();
      current.smali_name.insert(current.smali_name.find('('), ":");
    }
    if (current.line == 0) current.line = number;
    current.text.append(line).append("\n");
    if (words != (is_smali ? Words{".end", "method"} : Words{"}"})) continue;
    cases.push_back(current);
    current = {.directives = current.directives};
    std::erase_if(current.directives, [](const Directive& each) { return !each.is_setting(); });
  }
  if (current.line != 0 || !std::ranges::all_of(current.directives, &Directive::is_setting)) {
    throw std::runtime_error("the file goes on after its last whole method");
  }
  return cases;
}

const Directive* first_mismatch(const Case& test, const std::string& prefix,
                                std::string_view output) {
  const std::vector<std::string> lines = split(output, '\n');
  Bindings bindings;
  std::vector<const Directive*> forbidden;
  size_t next = 0;
  const auto forbidden_before = [&](size_t end) -> const Directive* {
    for (const Directive* directive : forbidden) {
      for (size_t at = next; at < end; ++at) {
        if (match_line(*directive, lines[at], bindings)) return directive;
      }
    }
    forbidden.clear();
    return nullptr;
  };
  for (const Directive& directive : test.directives) {
    if (directive.name == prefix + "-NOT") forbidden.push_back(&directive);
    if (directive.name != prefix && directive.name != prefix + "-NEXT") continue;
    const size_t end = directive.name == prefix ? lines.size() : std::min(next + 1, lines.size());
    size_t at = next;
    std::optional<Bindings> matched;
    while (at < end && !(matched = match_line(directive, lines[at], bindings))) ++at;
    if (!matched) return &directive;
    bindings = *matched;
    if (const Directive* found = forbidden_before(at)) return found;
    next = at + 1;
  }
  return forbidden_before(lines.size());
}

}  // namespace dexmill::text_tests
