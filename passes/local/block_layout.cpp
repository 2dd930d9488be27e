// Decides whether lowering may move blocks to save gotos. On old devices, whether a method that
// names something missing verifies depends on the order of its blocks.
#include "passes/effects.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

bool is_certainly_there(const ir::Inst& inst, PassContext& cx) {
  switch (dex::info(inst.opcode).ref) {
    case dex::RefKind::kNone:
    case dex::RefKind::kString: return true;
    case dex::RefKind::kType: return cx.facts->class_facts(inst.type()).resolves;
    case dex::RefKind::kField: return cx.facts->field_facts(inst.field()).resolves;
    default:
      return is_plain_call(inst) &&
             cx.facts->call_facts(inst.opcode, inst.callee()).no_side_effects;
  }
}

struct BlockLayout final : MethodPass {
  Counter free{this, "methods_free_to_reorder", "Methods with branches whose blocks may move."};

  void run(ir::Method& method, PassContext& cx) override {
    if (method.block_limit() < 3) return;
    if (cx.devices.verify_by_block_order()) {
      for (const ir::BlockId block : cx.cfg.order()) {
        for (const ir::InstId id : method.insts(block)) {
          if (is_certainly_there(method[id], cx)) continue;
          return cx.missed(id, "blocks keep their order, since an old device may lack this");
        }
      }
    }
    cx.lowering.reorder_blocks = true;
    cx.count(free);
  }
};

}  // namespace

std::unique_ptr<MethodPass> make_block_layout() { return std::make_unique<BlockLayout>(); }

}  // namespace dexmill::passes
