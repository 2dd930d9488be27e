#include "scheduler/method_pattern.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "formats/mapping/java_names.h"

namespace dexmill::scheduler {
namespace {

template <class Member>
Names member_names(const dex::Symbols& symbols, const Member& member, std::string spelling,
                   std::string_view smali_type) {
  const Names owner = own_names_of(symbols, member.owner);
  const std::string_view name = symbols.text(member.name);
  return {std::move(spelling), fmt::format("{}->{}{}", owner[0], name, smali_type),
          fmt::format("{}.{}", owner[0], name), fmt::format("{}.{}", owner[1], name)};
}

}  // namespace

Names own_names_of(const dex::Symbols& symbols, dex::TypeId type) {
  return {std::string(symbols.descriptor(type)), mapping::java_type(symbols.descriptor(type))};
}

Names own_names_of(const dex::Symbols& symbols, dex::FieldId field) {
  const dex::FieldRef& ref = symbols.field(field);
  return member_names(symbols, ref, symbols.spell(field),
                      fmt::format(":{}", symbols.descriptor(ref.type)));
}

Names own_names_of(const dex::Symbols& symbols, dex::MethodId method) {
  const dex::MethodRef& ref = symbols.method(method);
  return member_names(symbols, ref, symbols.spell(method), symbols.spell(ref.proto));
}

Names names_of(const dex::Symbols& symbols, dex::MethodId method) {
  Names names = own_names_of(symbols, method);
  std::ranges::move(own_names_of(symbols, symbols.method(method).owner), std::back_inserter(names));
  return names;
}

MethodPattern::MethodPattern(std::string_view text) {
  for (const char letter : text) {
    if (letter == '[' || letter == '?' || letter == '\\') glob_ += '\\';
    glob_ += letter;
  }
}

bool MethodPattern::matches(const Names& names) const {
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
