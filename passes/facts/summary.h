// What linking needs to know of one class's code. It depends on that class alone.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "formats/dex/program.h"
#include "passes/facts/effects.h"
#include "support/bytes.h"

namespace dexmill::passes {

// The parts of this folder that passes do not use.
namespace linking {

// What a path through a method shows of a reference.
struct Subject {
  enum Origin : uint8_t { kElsewhere, kAllocated, kReceiver, kCallResult };

  Origin origin = kElsewhere;
  uint8_t non_null = 0;
  uint16_t call = 0;  // For kCallResult: an earlier step of the same method.
};

// An instruction whose meaning depends on other classes, as one path reaches it.
struct Step {
  uint16_t pc = 0;
  // Of a call: a bit for each argument word that is not null. Of `iput-object`: 1 if the value is
  // null, or was declared with the field's type.
  uint16_t detail = 0;
  Subject subject;  // The receiver, the object whose field is accessed, or what is returned.
};

// Methods about which nothing can be found have none.
struct MethodSummary {
  static constexpr uint16_t kNoCall = UINT16_MAX;

  uint32_t method = 0;  // An index into Class::methods.
  uint32_t first_step = 0;
  uint16_t step_count = 0;
  uint16_t effects = kAnything;  // Of the instructions that are not steps.
  // The method returns at once unless this argument is null, and then it does not return,
  // provided that the call at `throwing_call`, if there is one, does not.
  int16_t null_checked_argument = -1;
  uint16_t throwing_call = kNoCall;
};

}  // namespace linking

// It holds no ids, only positions in the class and its code, so it is right for any class that
// has the same members and instructions once indices are resolved to names.
struct ClassSummary {
  bool malformed = false;  // Some method certainly fails verification.
  std::vector<linking::MethodSummary> methods;
  std::vector<linking::Step> steps;
};

// Safe on any thread.
ClassSummary summarize_class(const dex::Symbols& symbols, const dex::Class& owner);

Buffer serialize_summary(const ClassSummary& summary);
// Nothing if the bytes are not a summary that fits `owner`.
std::optional<ClassSummary> deserialize_summary(Bytes bytes, const dex::Class& owner);

}  // namespace dexmill::passes
