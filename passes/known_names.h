// The library members that passes look for or bring into a method.
#pragma once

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
};

}  // namespace dexmill::passes
