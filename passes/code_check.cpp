#include "passes/code_check.h"

#include <algorithm>

#include "ir/device_check.h"
#include "ir/print.h"

namespace dexmill::passes {

using ir::Verdict;

std::string CodeCheck::describe(const Verdict& verdict) const {
  return fmt::format("{} at `{}`", verdict.reason, ir::print(method_, verdict.where));
}

std::optional<Objection> CodeCheck::judge_output(const dex::Code& output,
                                                 std::span<const dex::LineEntry> lines,
                                                 std::vector<ir::Assumption>& allowed,
                                                 ir::TypeOracle& oracle) {
  if (std::optional<Objection> objection = judge_code(output, lines, oracle)) return objection;
  std::sort(allowed.begin(), allowed.end());
  if (verifier.assumes_only(verifier.assumptions(), allowed, oracle)) return std::nullopt;
  return Objection{false, "the output would assume more of its types than the input"};
}

std::optional<Objection> CodeCheck::judge_code(const dex::Code& output,
                                               std::span<const dex::LineEntry> lines,
                                               ir::TypeOracle& oracle) {
  const Status lifted = lifter.lift(output, lines, false);
  if (!lifted) return Objection{true, "the output is invalid " + lifted.error().message};
  const Verdict verdict = verifier.verify(oracle, true);
  if (verdict.what != Verdict::Is::kValid) {
    return Objection{verdict.what == Verdict::Is::kInvalid, "in the output, " + describe(verdict)};
  }
  const char* hazard = ir::find_device_hazard(output, lifter.decoded(), method_, cfg_, devices_);
  if (hazard == nullptr) return std::nullopt;
  return Objection{false, fmt::format("some devices fail where {}", hazard)};
}

}  // namespace dexmill::passes
