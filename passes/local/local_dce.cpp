// Removes every instruction that nothing observable depends on. One that would have run a class
// initializer with effects leaves an explicit step that does just that.
#include "passes/effects.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::InstId;
using ir::Op;

struct LocalDce final : MethodPass {
  Counter eliminated{this, "instructions_eliminated_localdce", "Instructions removed."};
  Counter steps{this, "localdce_init_class_instructions",
                "Unused static reads met that may initialize a class."};
  Counter steps_added{this, "localdce_init_class_instructions_added",
                      "Calls and allocations replaced by such a step."};
  Counter steps_removed{this, "localdce_init_class_instructions_removed",
                        "Unused static reads removed, their class having no effects to run."};
  Counter steps_refined{this, "localdce_init_class_instructions_refined",
                        "Steps narrowed to the superclass that has the effects."};

  void run(ir::Method& method, PassContext& cx) override {
    const std::span<const ir::BlockId> blocks = cx.cfg.order();
    states.assign(method.inst_limit(), {});
    for (const ir::BlockId block : blocks) {
      for (const InstId id : method.insts(block)) {
        if (is_needed(method, id, cx)) mark(id);
      }
    }
    while (!worklist.empty()) {
      const InstId id = worklist.back();
      worklist.pop_back();
      for (const InstId operand : method.args(id)) mark(operand);
      if (states[id].constructor) mark(states[id].constructor);
    }
    for (const ir::BlockId block : blocks) {
      for (const InstId id : method.insts(block)) {
        if (!states[id].live) discard(method, id, cx);
      }
    }
  }

  void mark(InstId id) {
    if (!std::exchange(states[id].live, true)) worklist.push_back(id);
  }

  // Whether it must run even if its value has no use.
  bool is_needed(const ir::Method& method, InstId id, PassContext& cx) {
    const ir::Inst& inst = method[id];
    if (inst.op >= Op::kGoto || inst.op == Op::kParam) return true;
    const Effects effects = effects_of(method, id, cx);
    if (effects.may_throw || effects.stores || effects.is_barrier) return true;
    if (method.calls_constructor(id)) {
      // A constructor without effects is needed exactly if its object is.
      const InstId object = method.arg(id, 0);
      if (method[object].op != Op::kNewInstance || states[object].constructor) return true;
      states[object].constructor = id;
    }
    if (!effects.initializes) return false;
    states[id].trigger = cx.facts->init_facts(effects.initializes).trigger;
    if (!states[id].trigger && inst.op >= Op::kStaticGet && inst.op <= Op::kInitClass) {
      states[id].trigger = inst.field();
    }
    if (!states[id].trigger) cx.missed(id, "its class has no field whose read could initialize it");
    return !states[id].trigger;
  }

  void discard(ir::Method& method, InstId id, PassContext& cx) const {
    const Op op = method[id].op;
    const dex::FieldId trigger = states[id].trigger;
    if (!trigger) {
      if (op == Op::kStaticGet || op == Op::kInitClass) cx.count(steps_removed);
      if (op != Op::kPhi) cx.count(eliminated);
      return method.remove(id);
    }
    if (op == Op::kInitClass) return;
    if (op != Op::kStaticGet) {
      cx.count(steps_added);
      return method.rewrite_as_init_class(id, trigger);
    }
    cx.count(steps);
    const bool refined = cx.facts->field_facts(trigger).declaring_class !=
                         cx.facts->field_facts(method[id].field()).declaring_class;
    if (refined) cx.count(steps_refined);
    method.rewrite_as_init_class(id, refined ? trigger : method[id].field());
  }

  struct State {
    bool live = false;
    InstId constructor;
    dex::FieldId trigger;
  };
  IdVector<InstId, State> states;
  std::vector<InstId> worklist;
};

}  // namespace

std::unique_ptr<MethodPass> make_local_dce() { return std::make_unique<LocalDce>(); }

}  // namespace dexmill::passes
