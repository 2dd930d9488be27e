// Moves in front of an `if` what both its sides begin with, and the constant of a side that does
// nothing else, which saves that side's goto:
//   if c { x = 1 } else { x = y }   =>   x = 1; if !c { x = y }
#include <algorithm>

#include "passes/effects.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;

struct HoistPrefixes final : MethodPass {
  Counter hoisted{this, "instructions_hoisted", "Pairs of instructions made one."};
  Counter arms{this, "constant_arms_hoisted", "Sides of a branch that were only a constant."};

  void run(ir::Method& method, PassContext& cx) override {
    if (!method.may_have(Op::kIf)) return;
    for (const BlockId block : cx.cfg.order()) {
      if (method[method[block].last].op != Op::kIf) continue;
      const BlockId left = method[block].succs[0].target;
      const BlockId right = method[block].succs[1].target;
      if (left == right || method[left].preds.size() != 1 || method[right].preds.size() != 1)
        continue;
      while (hoist_first(method, block, left, right, cx)) cx.count(hoisted);
      if (hoist_constant(method, block, right, left) ||
          hoist_constant(method, block, left, right)) {
        cx.count(arms);
      }
    }
  }

  static bool hoist_first(ir::Method& method, BlockId block, BlockId left, BlockId right,
                          const PassContext& cx) {
    const InstId kept = method[left].first;
    const InstId copy = method[right].first;
    const ir::Inst& inst = method[kept];
    if (inst.op == Op::kPhi || inst.op == Op::kConst || inst.op >= Op::kGoto ||
        !ir::same_operation(inst, method[copy]) ||
        !std::ranges::equal(method.args(kept), method.args(copy))) {
      return false;
    }
    if (inst.op == Op::kCompare && cx.devices.need_branch_next_to_compare()) return false;
    if (inst.can_throw() && (!method[left].catches.empty() || !method[right].catches.empty())) {
      return false;
    }
    // It may not pass the test that it uses, or one that could throw before it.
    InstId position = end_of(method, block);
    if (method[position].can_throw() || std::ranges::count(method.args(kept), position) > 0) {
      position = method[block].last;
    }
    method[kept].flags &= method[copy].flags | ir::kMergedCopies;
    method.unlink(kept);
    method.insert_before(position, kept);
    method.replace_with(copy, kept);
    return true;
  }

  // Pays only if the other side computes its own value for the same phi, as its last step.
  static bool hoist_constant(ir::Method& method, BlockId block, BlockId arm, BlockId other) {
    const InstId constant = method[arm].first;
    if (!method.is_const(constant) || method[method[constant].next].op != Op::kGoto) return false;
    const BlockId join = method[arm].succs[0].target;
    if (method[other].succs.size() != 1 || method[other].succs[0].target != join) return false;
    const InstId phi = method[join].first;
    if (method[phi].op != Op::kPhi || method[method[phi].next].op == Op::kPhi ||
        method.arg(phi, method.pred_index(join, arm)) != constant) {
      return false;
    }
    const InstId rival = method.arg(phi, method.pred_index(join, other));
    if (method[rival].block != other && !method.is_const(rival)) return false;
    method.unlink(constant);
    method.insert_before(end_of(method, block), constant);
    return true;
  }
};

}  // namespace

std::unique_ptr<MethodPass> make_hoist_prefixes() { return std::make_unique<HoistPrefixes>(); }

}  // namespace dexmill::passes
