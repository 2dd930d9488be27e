// Lifts and verifies code, as it came and as it will run.
#pragma once

#include <optional>
#include <string>

#include "ir/devices.h"
#include "ir/lift.h"
#include "ir/verify.h"

namespace dexmill::passes {

struct Objection {
  bool is_invalid = false;  // Otherwise the code is valid here, but perhaps not on every device.
  std::string reason;
};

// One for each thread. It works in the method that it is given.
class CodeCheck {
 public:
  CodeCheck(ir::Method& method, ir::Cfg& cfg, ir::Types& types, const ir::CoreTypes& core,
            ir::Devices devices)
      : lifter(method, cfg),
        verifier(method, cfg, types, core),
        method_(method),
        cfg_(cfg),
        devices_(devices) {}

  std::string describe(const ir::Verdict& verdict) const;

  // The method has just been reset. `allowed` is what the code may assume of its types.
  std::optional<Objection> judge_output(const dex::Code& output,
                                        std::span<const dex::LineEntry> lines,
                                        std::vector<ir::Assumption>& allowed,
                                        ir::TypeOracle& oracle);
  // All of that but its assumptions, which the verifier then has.
  std::optional<Objection> judge_code(const dex::Code& output,
                                      std::span<const dex::LineEntry> lines,
                                      ir::TypeOracle& oracle);

  ir::Lifter lifter;
  ir::Verifier verifier;

 private:
  ir::Method& method_;
  ir::Cfg& cfg_;
  ir::Devices devices_;
};

}  // namespace dexmill::passes
