// Lets one load of a constant serve the uses of others with the same bits. To the verifier a
// constant stays untyped until it meets another value, so one zero can be int, float and null.
// Allocation loads a constant again wherever it has no register to spare for it.
#include <algorithm>
#include <tuple>

#include "passes/effects.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;

struct ShareConstants final : MethodPass {
  Counter shared{this, "constants_shared", "Loads replaced by an earlier one."};

  void run(ir::Method& method, PassContext& cx) override {
    if (!method.may_have(Op::kConst)) return;
    collect(method, cx);
    if (constants.size() < 2) return;
    cx.cfg.find_loops();
    std::sort(constants.begin(), constants.end());
    InstId leader;
    for (const auto& [kind, bits, rank, id] : constants) {
      // One that feeds a phi is best loaded straight into the phi's register.
      if (feeds_phi[id] != 0) continue;
      if (leader && method[leader].kind == kind && method[leader].literal == bits &&
          hoist_above(method, leader, method[id].block, cx)) {
        method.replace_with(id, leader);
        cx.count(shared);
      } else {
        leader = id;
      }
    }
  }

  void collect(const ir::Method& method, PassContext& cx) {
    constants.clear();
    feeds_phi.assign(method.inst_limit(), 0);
    for (const BlockId block : cx.cfg.dominator_order()) {
      for (const InstId id : method.insts(block)) {
        const ir::Inst& inst = method[id];
        if (inst.op == Op::kConst)
          constants.emplace_back(inst.kind, inst.literal, constants.size(), id);
        if (inst.op != Op::kPhi) continue;
        for (const InstId operand : method.args(id)) feeds_phi[operand] = 1;
      }
    }
  }

  // Moves the constant up until it dominates `block`, unless paths that use neither would then
  // pay for it again and again.
  static bool hoist_above(ir::Method& method, InstId constant, BlockId block, PassContext& cx) {
    if (cx.cfg.dominates(method[constant].block, block)) return true;
    const BlockId common = cx.cfg.common_dominator(method[constant].block, block);
    if (cx.cfg.loop_depth(common) > 0 || method[method[common].last].op == Op::kSwitch)
      return false;
    method.unlink(constant);
    method.insert_before(end_of(method, common), constant);
    return true;
  }

  std::vector<std::tuple<ir::Kind, int64_t, size_t, InstId>> constants;
  IdVector<InstId, uint8_t> feeds_phi;
};

}  // namespace

std::unique_ptr<MethodPass> make_share_constants() { return std::make_unique<ShareConstants>(); }

}  // namespace dexmill::passes
