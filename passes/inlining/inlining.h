// What the inliner works with besides the caller's own code.
#pragma once

#include <vector>

#include "formats/dex/program.h"
#include "ir/verify.h"

namespace dexmill::passes {

// A callee's optimized body, as one caller may use it.
struct Offer {
  const dex::Method* method = nullptr;  // Null if it may not be inlined there.
  const char* refusal = nullptr;        // Why not, unless it was never a candidate.
  // The code units that inlining may add at this site, since the callee then goes.
  uint32_t allowance = 0;
};

class Offers {
 public:
  virtual Offer offer(dex::MethodId callee) = 0;

 protected:
  ~Offers() = default;
};

// Of the method that is being optimized.
struct Inlining {
  Offers* offers = nullptr;
  bool spends_allowances = true;  // Otherwise, only what shrinks its own site is inlined.

  std::vector<dex::Frame> frames;
  std::vector<dex::MethodId> inlined;
  // Those of the input, and of code inlined from its own class.
  std::vector<ir::Assumption> assumptions;
  uint32_t sites = 0;
  uint32_t allowances = 0;
};

}  // namespace dexmill::passes
