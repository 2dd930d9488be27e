// Replaces each move, and each phi of one value, by that value.
// A check-cast is a value of its own, so no copy is carried across one.
#include "ir/copies.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

struct CopyProp final : MethodPass {
  Counter eliminated{this, "instructions_eliminated_copy_prop",
                     "Moves removed, before allocation adds those that it needs."};

  void run(ir::Method& method, PassContext& cx) override {
    if (!method.may_have(ir::Op::kMove)) return;
    origins.compute(method, cx.cfg.order(), ir::Through::kMoves);
    for (const ir::InstId copy : origins.copies()) {
      if (method[copy].op == ir::Op::kMove) cx.count(eliminated);
      method.replace_with(copy, origins[copy]);
    }
  }

  ir::Origins origins;
};

}  // namespace

std::unique_ptr<MethodPass> make_copy_prop() { return std::make_unique<CopyProp>(); }

}  // namespace dexmill::passes
