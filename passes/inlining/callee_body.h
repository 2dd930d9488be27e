// A callee in SSA form, and what its body means for the call that it would replace.
#pragma once

#include <optional>
#include <span>

#include "ir/lift.h"
#include "ir/verify.h"
#include "passes/line_tables.h"
#include "passes/pass.h"

namespace dexmill::passes {

// Reused from callee to callee.
class CalleeBody {
 public:
  explicit CalleeBody(const ir::CoreTypes& core)
      : types_(method, cfg, core), verifier_(method, cfg, types_, core) {}

  // Lifts and verifies it, and removes its moves. False if that fails.
  bool load(const dex::Method& callee, PassContext& cx);
  const std::vector<ir::Assumption>& assumptions() const { return verifier_.assumptions(); }

  // Whether every value returned is proven to be of the declared type.
  bool returns_proven_types(PassContext& cx);
  bool uses_parameter(uint32_t index) const { return uses_[parameters_[index]] > 0; }
  // The instruction that runs before any other that has an effect, if there is one.
  ir::InstId first_effect() const;
  // If these constant arguments (the others are "none") decide every branch, the code units on the
  // one path that is left.
  std::optional<uint32_t> folded_units(const ir::Method& caller,
                                       std::span<const ir::InstId> args) const;

  ir::Method method;
  ir::Cfg cfg{method};
  const dex::Method* source = nullptr;

 private:
  ir::Types types_;
  ir::Verifier verifier_;
  ir::Lifter lifter_{method, cfg};
  ir::Origins origins_;
  LineTables lines_;
  std::vector<ir::InstId> parameters_;
  IdVector<ir::InstId, uint32_t> uses_;
};

// Whether a value is proven to be of a type, so that the verifier needs no assumption for it.
bool is_proven(const ir::Types& types, ir::InstId value, dex::TypeId type, PassContext& cx);

}  // namespace dexmill::passes
