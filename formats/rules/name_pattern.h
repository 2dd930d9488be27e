// ProGuard's wildcards, over names as Java spells them: `java.util.Map$Entry[]`.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::rules {

// The text that each wildcard of a rule matched. The view of one that has not matched has no data.
// Those past its size are not recorded.
using Captures = std::vector<std::string_view>;

inline void forget(Captures& captures, size_t first, size_t end) {
  for (size_t number = first; number < end && number < captures.size(); ++number) {
    captures[number] = {};
  }
}

class NamePattern {
 public:
  enum class Of : uint8_t { kType, kMember };
  static constexpr uint32_t kMaxWildcards = 64;  // In one name.

  // Numbers its wildcards from `wildcards`, the count of the rule's earlier ones, and adds to that.
  static Result<NamePattern> parse(std::string_view text, Of of, uint32_t& wildcards);
  static NamePattern exactly(std::string_view name);

  NamePattern() = default;  // Matches every name.

  // Sets the captures of its wildcards, each as short as it can be. A reference to a wildcard that
  // has not matched stands for any text.
  bool matches(std::string_view name, Captures& captures) const {
    return pieces_.empty() ? text_.empty() || name == text_ : matches_pieces(name, captures);
  }

  // What every match starts and ends with.
  struct Ends {
    std::string prefix;
    std::string suffix;
    bool is_exact = false;  // Then each of them is the whole name.
  };
  Ends ends(const Captures& captures) const;
  // Whether it refers to a wildcard that has not matched, and so may match too much.
  bool has_open_reference(const Captures& captures) const;
  void forget(Captures& captures) const;  // Those of its own wildcards.
  // Appends the numbers, from 0, of the wildcards that it refers to.
  void add_references(std::vector<uint32_t>& numbers) const;

 private:
  enum class Is : uint8_t { kText, kReference, kCharacter, kPrimitive, kInPackage, kClass, kAny };
  enum class Outcome : uint8_t { kMatch, kNotHere, kNotInThisPackage, kNowhere };
  struct Piece {
    Is what = Is::kText;
    uint32_t number = 0;  // Of the wildcard; for kText, where it starts in `text_`.
    uint32_t length = 0;  // For kText.
  };

  // Its text, or a view without data if it is not known beforehand.
  std::string_view text_of(const Piece& piece, const Captures& captures) const;
  bool matches_pieces(std::string_view name, Captures& captures) const;
  Outcome match_from(size_t index, std::string_view name, Captures& captures) const;
  Outcome match_run(size_t index, std::string_view name, Captures& captures) const;

  std::string text_;
  std::vector<Piece> pieces_;  // Empty if `text_` is all there is to it.
  bool needs_class_ = false;
};

// Patterns, of which the first that matches decides.
struct NameList {
  struct Entry {
    NamePattern pattern;
    bool negated = false;
  };
  std::vector<Entry> entries;

  bool accepts_the_rest() const { return entries.empty() || entries.back().negated; }
  bool matches(std::string_view name, Captures& captures) const;
};

}  // namespace dexmill::rules
