// What running a method may do, and what is certain of its result.
#pragma once

#include <cstdint>

namespace dexmill::passes::linking {

// Running out of memory or stack counts as none of these.
enum Effect : uint16_t {
  kAnything = 1,  // Includes not ending, locking, volatile access and reading the stack.
  kMayThrow = 2,
  kVaries = 4,     // Two runs may give different results, as when one is a new object.
  kReadsHeap = 8,  // Instance fields, array elements or static fields.
  kWritesReceiver = 16,
  kWritesHeap = 32,  // Fields or elements of an object that it did not allocate.
  // The next three let a class initializer be judged: "own" is the method's class.
  kReadsOwnStatics = 64,
  kWritesOwnStatics = 128,
  kReadsOtherStatics = 256,
};

enum Promise : uint8_t { kReturnsNonNull = 1, kReturnsReceiver = 2 };

struct Behaviour {
  uint16_t effects = kAnything;
  uint8_t promises = 0;
  int8_t null_checked_argument = -1;  // As in CallFacts.

  bool may(uint16_t any_of) const { return (effects & (any_of | kAnything)) != 0; }
  // Of a call that may also throw before it gets here.
  Behaviour or_throwing() const { return {uint16_t(effects | kMayThrow), promises}; }
};

}  // namespace dexmill::passes::linking
