// Which parameters and results are used, and whose code may be rewritten.
#pragma once

#include <span>
#include <vector>

#include "passes/inlining/portability.h"
#include "passes/values/propagation.h"

namespace dexmill::passes::signatures {

// A bit for each argument, counting the receiver, and a wide one once.
using Arguments = uint64_t;
inline constexpr uint32_t kMaxArguments = 64;
inline bool has(Arguments arguments, uint32_t index) {
  return index < kMaxArguments && (arguments >> index & 1) != 0;
}

struct Setting {
  const Portability& portability;
  uint32_t min_sdk = 1;
  bool renumber_lines = false;
};

struct Call {
  dex::MethodId reference;
  bool uses_result = false;
  bool is_range = false;
};

struct Body {
  PlannedMethod source;
  std::span<const Call> calls;
  // Its instructions must stay, and so must its signature and those of all that it calls.
  bool is_fixed = false;
  // It tests a class, indexes an array or locks, which verifiers treat otherwise for a literal
  // null.
  bool minds_null = false;
  Arguments read = ~Arguments{0};
  Arguments used = ~Arguments{0};  // Other than by passing it on to a parameter that is unused.
};

class Usage {
 public:
  Usage(const values::ClosedProgram& closed, const Setting& setting);

  const Body* body_of(dex::MethodId definition) const { return body_of_[definition]; }  // Or null.
  std::span<const Body* const> bodies() const { return bodies_; }

  struct Handover {
    dex::MethodId callee;  // The head of a family.
    uint32_t to = 0;
    uint32_t body = 0;  // Within its batch.
    uint32_t from = 0;
  };
  struct Batch {
    std::vector<Body> bodies;
    std::vector<Call> calls;
    std::vector<Handover> handovers;
  };

 private:
  void spread_uses(const values::Families& families);

  std::vector<Batch> batches_;
  std::vector<const Body*> bodies_;
  IdVector<dex::MethodId, const Body*> body_of_;
};

}  // namespace dexmill::passes::signatures
