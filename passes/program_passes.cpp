// The table of the passes over the whole program.
#include <array>

#include "passes/hot_calls/hot_calls_pass.h"
#include "passes/outlining/outline_pass.h"
#include "passes/packing/packing_pass.h"
#include "passes/pipeline_table.h"
#include "passes/removal/removal_pass.h"
#include "passes/signatures/signatures_pass.h"
#include "passes/values/values_pass.h"

namespace dexmill::passes {
namespace {

template <class T>
constexpr ProgramPassRow row() {
  return {T::kName, []() -> std::unique_ptr<Pass> { return std::make_unique<T>(); }, T::kHelp};
}

constexpr std::array kRows = {row<RemovalPass>(),  row<ValuesPass>(),  row<SignaturesPass>(),
                              row<HotCallsPass>(), row<OutlinePass>(), row<PackingPass>()};

}  // namespace

std::span<const ProgramPassRow> program_passes() { return kRows; }

}  // namespace dexmill::passes
