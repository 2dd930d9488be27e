// What may not be done to each class and member, because of rules or of callers that the code does
// not show. Members are named by the id of their definition.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/dex/symbols.h"

namespace dexmill::passes {

enum Pin : uint8_t {
  // A class stays, and outside code may make, extend or proxy it. A member stays if its class
  // does, and outside code may call, override, read or write it.
  kKept = 1,
  // If it stays, so do its name, signature and flags. Nothing is assumed of its arguments or value.
  kFrozen = 2,
  // A method that keeps its own stack frame.
  kNotInlined = 4,
  // A method whose instructions stay exactly as they are, so all that they name must still exist.
  kCodeKept = 8,
  // A method whose frame, and those of its callees, some code may count.
  kFramesCounted = 16,
};

inline constexpr uint8_t kLeftAlone = kCodeKept | kFrozen | kNotInlined;

// Serial phases add pins; none is ever taken away.
class Pins {
 public:
  template <class Symbol>
  bool has(Symbol id, Pin pin) const {
    const std::vector<uint8_t>& pins = table(*this, id);
    return id.index < pins.size() && (pins[id.index] & pin) != 0;
  }

  template <class Symbol>
  void add(Symbol id, uint8_t added) {
    std::vector<uint8_t>& pins = table(*this, id);
    if (id.index >= pins.size()) pins.resize(id.index + 1);
    pins[id.index] |= added;
  }

 private:
  static auto& table(auto& self, dex::TypeId) { return self.classes_; }
  static auto& table(auto& self, dex::FieldId) { return self.fields_; }
  static auto& table(auto& self, dex::MethodId) { return self.methods_; }

  std::vector<uint8_t> classes_;
  std::vector<uint8_t> fields_;
  std::vector<uint8_t> methods_;
};

}  // namespace dexmill::passes
