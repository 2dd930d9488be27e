// From SSA back to DEX code: bundles, registers, machine code, layout.
#pragma once

#include <span>

#include "ir/lower/emitter.h"
#include "ir/lower/linearize.h"
#include "ir/lower/lower_options.h"
#include "ir/lower/tidy.h"

namespace dexmill::ir {

class Lowerer {
 public:
  Lowerer(Method& method, Cfg& cfg)
      : method_(method),
        cfg_(cfg),
        bundles_(method, cfg),
        assignment_(method, bundles_),
        emitter_(method, cfg, bundles_, assignment_),
        linearizer_(method) {}

  // The result has no debug item, and its views last until the next call. Fails with kTooLarge
  // past a budget or a limit of the format.
  Result<dex::Code> lower(const LowerOptions& options);
  // The line of each run of throwing instructions in the last result.
  std::span<const dex::LineEntry> lines() const { return linearizer_.lines(); }

 private:
  Status allocate(uint32_t ins);
  bool try_frame(Frame frame);

  Method& method_;
  Cfg& cfg_;
  LowerOptions options_;
  Bundles bundles_;
  Assignment assignment_;
  Emitter emitter_;
  Tidier tidier_;
  Linearizer linearizer_;
  MachineCode best_;
  MachineCode attempt_;
  bool has_best_ = false;
};

}  // namespace dexmill::ir
