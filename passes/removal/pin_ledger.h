// Pins are never taken away, but most of what one removal infers may be false by the next, when
// the code that implied it is gone. This tells those pins from the ones that hold for good.
#pragma once

#include "passes/world/pins.h"

namespace dexmill::passes::removal {

class PinLedger {
 public:
  explicit PinLedger(Pins& pins) : pins_(pins) {}

  const Pins& pins() const { return pins_; }

  // Whether the rules, another stage or `confirm` added the pin.
  template <class Symbol>
  bool is_given(Symbol id, Pin pin) const {
    return pins_.has(id, pin) && (!inferred_.has(id, pin) || confirmed_.has(id, pin));
  }
  template <class Symbol>
  bool is_known_outside(Symbol id) const {
    return is_given(id, kKept) || is_given(id, kFrozen);
  }

  template <class Symbol>
  void infer(Symbol id, uint8_t added) {
    for (const Pin pin : {kKept, kFrozen}) {
      if ((added & pin) != 0 && !pins_.has(id, pin)) inferred_.add(id, pin);
    }
    pins_.add(id, added);
  }

  // For what optimization may hide from the next removal, though it still happens.
  template <class Symbol>
  void confirm(Symbol id) {
    confirmed_.add(id, kKept | kFrozen);
  }

 private:
  Pins& pins_;
  Pins inferred_;
  Pins confirmed_;
};

}  // namespace dexmill::passes::removal
