#include "passes/known_names.h"

#include <array>
#include <string_view>
#include <utility>

namespace dexmill::passes {
namespace {

constexpr std::string_view kSdkInt = "Landroid/os/Build$VERSION;.SDK_INT:I";

constexpr std::array<std::pair<dex::MethodId KnownNames::*, std::string_view>, 5> kMethods = {{
    {&KnownNames::get_class, "Ljava/lang/Object;.getClass:()Ljava/lang/Class;"},
    {&KnownNames::builder_init, "Ljava/lang/StringBuilder;.<init>:()V"},
    {&KnownNames::builder_init_with_string,
     "Ljava/lang/StringBuilder;.<init>:(Ljava/lang/String;)V"},
    {&KnownNames::builder_append_string,
     "Ljava/lang/StringBuilder;.append:(Ljava/lang/String;)Ljava/lang/StringBuilder;"},
    {&KnownNames::builder_to_string, "Ljava/lang/StringBuilder;.toString:()Ljava/lang/String;"},
}};

constexpr std::array<std::string_view, 3> kLifetimeObservers = {
    "Ljava/lang/ref/Reference;.reachabilityFence:(Ljava/lang/Object;)V",
    "Ljava/lang/Runtime;.gc:()V", "Ljava/lang/System;.gc:()V"};

}  // namespace

void KnownNames::intern(dex::Symbols& symbols) {
  symbols.intern_field(kSdkInt);
  for (const auto& [member, spelling] : kMethods) symbols.intern_method(spelling);
}

KnownNames::KnownNames(const dex::Symbols& symbols) : sdk_int(symbols.find_field(kSdkInt)) {
  for (const auto& [member, spelling] : kMethods) this->*member = symbols.find_method(spelling);
  for (size_t index = 0; index < kLifetimeObservers.size(); ++index) {
    lifetime_observers[index] = symbols.find_method(kLifetimeObservers[index]);
  }
}

}  // namespace dexmill::passes
