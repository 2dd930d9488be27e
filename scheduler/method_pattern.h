// How users name methods, in `--exclude` and `dexmill explain`.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "formats/dex/symbols.h"

namespace dexmill::scheduler {

// The ways to write one method, or its class:
//   Lp/A;.run:(I)V   Lp/A;->run(I)V   Lp/A;.run   p.A.run   Lp/A;   p.A
using MethodNames = std::array<std::string, 6>;
MethodNames names_of(const dex::Symbols& symbols, dex::MethodId method);

// `*` stands for any text. Every other character, `[` included, stands for itself.
class MethodPattern {
 public:
  explicit MethodPattern(std::string_view text);
  bool matches(const MethodNames& names) const;

 private:
  std::string glob_;
};

// What to tell a user whose pattern matched nothing.
std::string describe_no_match(std::string_view pattern);

}  // namespace dexmill::scheduler
