#include "scheduler/method_pattern.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

namespace dexmill::scheduler {

MethodNames names_of(const dex::Symbols& symbols, dex::MethodId method) {
  const dex::MethodRef& ref = symbols.method(method);
  const std::string owner(symbols.descriptor(ref.owner));
  const std::string_view name = symbols.text(ref.name);
  std::string java = owner.substr(1, owner.size() - 2);
  std::ranges::replace(java, '/', '.');
  return {symbols.spell(method),
          fmt::format("{}->{}{}", owner, name, symbols.spell(ref.proto)),
          fmt::format("{}.{}", owner, name),
          fmt::format("{}.{}", java, name),
          owner,
          java};
}

MethodPattern::MethodPattern(std::string_view text) {
  for (const char letter : text) {
    if (letter == '[' || letter == '?' || letter == '\\') glob_ += '\\';
    glob_ += letter;
  }
}

bool MethodPattern::matches(const MethodNames& names) const {
  return std::ranges::any_of(
      names, [&](const std::string& name) { return fnmatch(glob_.c_str(), name.c_str(), 0) == 0; });
}

std::string describe_no_match(std::string_view pattern) {
  return fmt::format(
      "\"{}\" matches no method that has code. Use the names in the DEX, as in com.app.Cart, "
      "com.app.Cart.total, com.app.* or Lcom/app/Cart;.total:(I)V",
      pattern);
}

}  // namespace dexmill::scheduler
