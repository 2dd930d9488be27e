#include "formats/rules/name_pattern.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "support/number.h"

namespace dexmill::rules {
namespace {

std::string_view element_of(std::string_view type) { return type.substr(0, type.find('[')); }

bool is_primitive(std::string_view name) {
  constexpr std::array<std::string_view, 9> kNames = {"void", "boolean", "byte",  "short", "char",
                                                      "int",  "long",    "float", "double"};
  return name.size() <= kNames[1].size() && std::ranges::find(kNames, name) != kNames.end();
}

size_t first_character_length(std::string_view text) {
  size_t length = 1;
  while (length < text.size() && (uint8_t(text[length]) & 0xc0) == 0x80) ++length;
  return length;
}

bool starts_with_reference(std::string_view text) {
  return text.size() > 1 && text[0] == '<' && std::isdigit(uint8_t(text[1])) != 0;
}

void capture(Captures& captures, uint32_t number, std::string_view text) {
  if (number < captures.size()) captures[number] = text;
}

}  // namespace

NamePattern NamePattern::exactly(std::string_view name) {
  NamePattern pattern;
  pattern.text_ = name;
  return pattern;
}

Result<NamePattern> NamePattern::parse(std::string_view text, Of of, uint32_t& wildcards) {
  NamePattern pattern = exactly(text);
  std::vector<Piece>& pieces = pattern.pieces_;
  const uint32_t earlier = wildcards;
  for (uint32_t at = 0; at < text.size();) {
    const std::string_view rest = text.substr(at);
    if (starts_with_reference(rest)) {
      const size_t end = rest.find('>');
      const Result<uint32_t> number = parse_number<uint32_t>(rest.substr(1, end - 1), 1, wildcards);
      if (end == std::string_view::npos || !number) {
        return Error::bad_input("\"{:.100}\" refers to a wildcard, but the rule has {} before it",
                                text, wildcards);
      }
      // One to a wildcard of the same name matches anything, so that matching need not go back.
      pieces.push_back({Is::kReference, *number <= earlier ? *number - 1 : UINT32_MAX});
      at += end + 1;
    } else if (rest[0] == '*') {
      const size_t stars = std::min(rest.find_first_not_of('*'), rest.size());
      const Is what = stars > 2                   ? Is::kAny
                      : stars == 2 || text == "*" ? Is::kClass
                                                  : Is::kInPackage;
      pattern.needs_class_ |= of == Of::kType && what != Is::kAny;
      pieces.push_back({what, wildcards++});
      at += stars;
    } else if (rest[0] == '?' || rest[0] == '%') {
      pattern.needs_class_ |= of == Of::kType && rest[0] == '?';
      pieces.push_back({rest[0] == '?' ? Is::kCharacter : Is::kPrimitive, wildcards++});
      ++at;
    } else {
      if (pieces.empty() || pieces.back().what != Is::kText) pieces.push_back({Is::kText, at});
      ++pieces.back().length;
      ++at;
    }
    if (pieces.size() > 2 * kMaxWildcards) {
      return Error::bad_input("\"{:.100}\" has more than {} wildcards", text, kMaxWildcards);
    }
  }
  if (pieces.size() == 1 && pieces[0].what == Is::kText) pieces.clear();
  return pattern;
}

std::string_view NamePattern::text_of(const Piece& piece, const Captures& captures) const {
  if (piece.what == Is::kText) return std::string_view(text_).substr(piece.number, piece.length);
  if (piece.what == Is::kReference && piece.number < captures.size()) return captures[piece.number];
  return {};
}

// When a run has failed at every length, a longer earlier run cannot help unless it crosses what
// stopped this one. Saying so in the outcome keeps matching from being exponential.
NamePattern::Outcome NamePattern::match_run(size_t index, std::string_view name,
                                            Captures& captures) const {
  const Piece& piece = pieces_[index];
  const bool in_package = piece.what == Is::kInPackage;
  const std::string_view stops = in_package ? ".[" : piece.what == Is::kClass ? "[" : "";
  size_t longest = name.size();
  for (const char stop : stops) longest = std::min(longest, name.find(stop));
  for (size_t length = index + 1 == pieces_.size() ? longest : 0; length <= longest; ++length) {
    const Outcome rest = match_from(index + 1, name.substr(length), captures);
    if (rest == Outcome::kMatch && piece.what != Is::kReference) {
      capture(captures, piece.number, name.substr(0, length));
    }
    if (rest != Outcome::kNotHere && (in_package || rest != Outcome::kNotInThisPackage))
      return rest;
  }
  return in_package ? Outcome::kNotInThisPackage : Outcome::kNowhere;
}

NamePattern::Outcome NamePattern::match_from(size_t index, std::string_view name,
                                             Captures& captures) const {
  if (index == pieces_.size()) return name.empty() ? Outcome::kMatch : Outcome::kNotHere;
  const Piece& piece = pieces_[index];
  if (const std::string_view text = text_of(piece, captures); text.data() != nullptr) {
    if (!name.starts_with(text)) return Outcome::kNotHere;
    return match_from(index + 1, name.substr(text.size()), captures);
  }
  std::string_view taken;
  if (piece.what == Is::kCharacter) {
    if (name.empty() || name[0] == '.' || name[0] == '[') return Outcome::kNotHere;
    taken = name.substr(0, first_character_length(name));
  } else if (piece.what == Is::kPrimitive) {
    taken = element_of(name);
    if (!is_primitive(taken)) return Outcome::kNotHere;
  } else {
    return match_run(index, name, captures);
  }
  const Outcome rest = match_from(index + 1, name.substr(taken.size()), captures);
  if (rest == Outcome::kMatch) capture(captures, piece.number, taken);
  return rest;
}

bool NamePattern::matches_pieces(std::string_view name, Captures& captures) const {
  return name.ends_with(text_of(pieces_.back(), captures)) &&
         !(needs_class_ && is_primitive(element_of(name))) &&
         match_from(0, name, captures) == Outcome::kMatch;
}

NamePattern::Ends NamePattern::ends(const Captures& captures) const {
  if (pieces_.empty()) return {text_, text_, !text_.empty()};
  Ends ends{.is_exact = true};
  for (const Piece& piece : pieces_) {
    const std::string_view text = text_of(piece, captures);
    if (text.data() == nullptr) {
      ends.is_exact = false;
      ends.suffix.clear();
    }
    if (ends.is_exact) ends.prefix += text;
    ends.suffix += text;
  }
  return ends;
}

void NamePattern::forget(Captures& captures) const {
  for (const Piece& piece : pieces_) {
    if (piece.what != Is::kText && piece.what != Is::kReference)
      capture(captures, piece.number, {});
  }
}

void NamePattern::add_references(std::vector<uint32_t>& numbers) const {
  for (const Piece& piece : pieces_) {
    if (piece.what == Is::kReference && piece.number != UINT32_MAX) numbers.push_back(piece.number);
  }
}

bool NamePattern::has_open_reference(const Captures& captures) const {
  return std::ranges::any_of(pieces_, [&](const Piece& piece) {
    return piece.what == Is::kReference && text_of(piece, captures).data() == nullptr;
  });
}

bool NameList::matches(std::string_view name, Captures& captures) const {
  for (const Entry& entry : entries) {
    if (entry.negated && entry.pattern.has_open_reference(captures)) continue;
    if (entry.pattern.matches(name, captures)) return !entry.negated;
  }
  return accepts_the_rest();
}

}  // namespace dexmill::rules
