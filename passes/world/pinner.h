// Adds pins to a world, and remembers who first asked for each class or member to be kept.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "passes/world/pins.h"

namespace dexmill::passes {

inline constexpr uint8_t kEntryPoint = kKept | kFrozen;

class Pinner {
 public:
  // Both outlive this.
  Pinner(const dex::Symbols& symbols, Pins& pins) : symbols_(symbols), pins_(pins) {}

  // Names the rule or file for which the next pins are.
  void begin(std::string_view reason);

  void add(dex::TypeId id, uint8_t pins) { add(id, pins, classes_); }
  void add(dex::FieldId id, uint8_t pins) { add(id, pins, fields_); }
  void add(dex::MethodId id, uint8_t pins) { add(id, pins, methods_); }

  // By Redex's spelling. Empty for what was not pinned as kKept here.
  std::string reason_kept(std::string_view spelling) const;

 private:
  using ReasonNumbers = std::vector<uint32_t>;

  template <class Symbol>
  void add(Symbol id, uint8_t pins, ReasonNumbers& numbers) {
    if ((pins & kKept) != 0 && !pins_.has(id, kKept)) {
      if (id.index >= numbers.size()) numbers.resize(id.index + 1);
      numbers[id.index] = reasons_.size() - 1;
    }
    pins_.add(id, pins);
  }

  const dex::Symbols& symbols_;
  Pins& pins_;
  std::vector<std::string> reasons_{""};
  ReasonNumbers classes_;
  ReasonNumbers fields_;
  ReasonNumbers methods_;
};

}  // namespace dexmill::passes
