// What the verifier needs to know of classes outside the method.
#pragma once

#include <cstdint>

#include "formats/dex/symbols.h"

namespace dexmill::ir {

// Only what holds on every device that the app supports is a yes or a no.
enum class Answer : uint8_t { kNo, kYes, kUnknown };

class TypeOracle {
 public:
  // Whether every instance of `type` is a `supertype`, as Class.isAssignableFrom has it. Both are
  // class, interface or array types.
  virtual Answer is_subtype(dex::TypeId type, dex::TypeId supertype) = 0;
  virtual Answer is_interface(dex::TypeId type) = 0;

 protected:
  ~TypeOracle() = default;
};

}  // namespace dexmill::ir
