// What the inliner works with besides the caller's own code.
#pragma once

#include <span>
#include <vector>

#include "formats/dex/program.h"
#include "ir/verify.h"

namespace dexmill::passes {

inline constexpr uint32_t kCallUnits = 3;

// A callee's optimized body, as one caller may use it.
struct Offer {
  const dex::Method* method = nullptr;  // Null if it may not be inlined there.
  const char* refusal = nullptr;        // Why not, unless it was never a candidate.
  // The code units that inlining may add at this site, since the callee then goes or is hot.
  uint32_t allowance = 0;
  bool needs_exact_guard = false;  // As in HotSite.
};

// For the call at `pc` of the caller's input.
struct HotOffer {
  uint32_t pc = 0;
  Offer offer;
};

class Offers {
 public:
  virtual Offer offer(dex::MethodId callee) = 0;
  virtual std::span<const HotOffer> hot_offers() = 0;

 protected:
  ~Offers() = default;
};

// Of the method that is being optimized.
struct Inlining {
  struct HotCall {
    ir::InstId call;
    Offer offer;
  };

  Offers* offers = nullptr;
  // Otherwise, only what is hot or shrinks its own site is inlined.
  bool spends_allowances = true;
  uint32_t input_units = 0;
  std::vector<HotCall> hot;  // By call.

  std::vector<dex::Frame> frames;
  std::vector<dex::MethodId> inlined;
  // Those of the input, and of code inlined from its own class.
  std::vector<ir::Assumption> assumptions;
  uint32_t sites = 0;
  uint32_t allowances = 0;  // Of all that may make the method larger.
  bool has_run = false;
  bool has_spent_for_size = false;
};

}  // namespace dexmill::passes
