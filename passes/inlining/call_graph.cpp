#include "passes/inlining/call_graph.h"

#include <algorithm>

#include "formats/dex/references.h"
#include "ir/op.h"

namespace dexmill::passes {
namespace {

using dex::Opcode;

constexpr uint32_t kMethodsPerTask = 1024;

}  // namespace

CallGraph::CallGraph(const ProgramFacts& facts, std::vector<PlannedMethod> methods,
                     const ParallelFor& parallel_for)
    : facts_(facts),
      methods_(std::move(methods)),
      sites_(methods_.size()),
      storage_((methods_.size() + kMethodsPerTask - 1) / kMethodsPerTask),
      number_of_(hierarchy().symbols().method_count(), kNoMethod) {
  for (uint32_t number = 0; number < size(); ++number) {
    const dex::Method* method = methods_[number].method;
    if (hierarchy().declared(method->id) == method) number_of_[method->id] = number;
  }
  parallel_for(storage_.size(), [&](size_t task) {
    const uint32_t first = task * kMethodsPerTask;
    find_sites(first, std::min(size(), first + kMethodsPerTask), storage_[task]);
  });
}

void CallGraph::find_sites(uint32_t first, uint32_t end, std::vector<CallSite>& found) {
  std::vector<size_t> starts;
  for (uint32_t number = first; number < end; ++number) {
    starts.push_back(found.size());
    const linking::Viewpoint from = viewpoint(number);
    const dex::Code& code = *methods_[number].input;
    dex::for_each_operand_index(code.units, [&](dex::RefKind kind, uint32_t index, uint32_t unit) {
      if (kind != dex::RefKind::kMethod) return;
      const Opcode invoke = ir::op_info(Opcode(uint8_t(code.units[unit - 1]))).plain;
      if (!dex::in_range(invoke, Opcode::kInvokeVirtual, Opcode::kInvokeInterface)) return;
      const dex::MethodId reference(code.resolve(kind, index));
      const dex::MethodId target =
          facts_.tables().members.callee(from, invoke, reference).only_target;
      if (target ? number_of_[target] != kNoMethod : invoke != Opcode::kInvokeStatic) {
        found.push_back({unit - 1, target ? number_of_[target] : kNoMethod, reference, invoke});
      }
    });
  }
  starts.push_back(found.size());
  for (uint32_t index = 0; index < end - first; ++index) {
    sites_[first + index] =
        std::span(found).subspan(starts[index], starts[index + 1] - starts[index]);
  }
}

}  // namespace dexmill::passes
