// ART's profiles as text: `baseline-prof.txt` and `startup-prof.txt`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/profile/rule_set.h"
#include "support/result.h"

namespace dexmill::profile {

struct TextRule {
  std::string name;   // `Lp/A;` or `Lp/A;.name:(I)V`, perhaps with wildcards.
  uint8_t flags = 0;  // Of MethodFlag. A method rule may have none.
};

// Takes all that either profgen or R8 does. Messages give the line, but not the file's name.
Result<std::vector<TextRule>> read_text_rules(std::string_view text);

// `Lp/A;.name:(I)V` from that or from `Lp/A;->name(I)V`. Empty if it is neither.
std::string method_spelling(std::string_view text);

// What precedes the first wildcard.
inline std::string_view literal_prefix(std::string_view pattern) {
  return pattern.substr(0, pattern.find_first_of("*?"));
}
// No wildcard crosses from one part of a method's name into the next.
bool matches(std::string_view pattern, std::string_view name);

std::string to_text(const RuleSet& rules, const dex::Symbols& symbols);

}  // namespace dexmill::profile
