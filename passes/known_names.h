// The library members that passes look for or bring into a method.
#pragma once

#include <array>

#include "formats/dex/symbols.h"

namespace dexmill::passes {

struct KnownNames {
  static void intern(dex::Symbols& symbols);
  explicit KnownNames(const dex::Symbols& symbols);

  dex::FieldId sdk_int;
  dex::MethodId builder_init;
  dex::MethodId builder_init_with_string;
  dex::MethodId builder_append_string;
  dex::MethodId builder_to_string;
  dex::MethodId get_class;
  std::array<dex::MethodId, 3> lifetime_observers;
};

}  // namespace dexmill::passes
