// How users name methods, in `--exclude` and `dexmill explain`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "formats/dex/symbols.h"

namespace dexmill::scheduler {

using Names = std::vector<std::string>;
// The ways to write a class: Lp/A; and p.A
Names own_names_of(const dex::Symbols& symbols, dex::TypeId type);
// A member: Lp/A;.run:(I)V   Lp/A;->run(I)V   Lp/A;.run   p.A.run
Names own_names_of(const dex::Symbols& symbols, dex::FieldId field);
Names own_names_of(const dex::Symbols& symbols, dex::MethodId method);
// Those of a method and of its class.
Names names_of(const dex::Symbols& symbols, dex::MethodId method);

// `*` stands for any text. Every other character, `[` included, stands for itself.
class MethodPattern {
 public:
  explicit MethodPattern(std::string_view text);
  bool matches(const Names& names) const;

 private:
  std::string glob_;
};

// What to tell a user whose pattern matched nothing.
std::string describe_no_match(std::string_view pattern);

}  // namespace dexmill::scheduler
