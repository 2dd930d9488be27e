// What running an instruction can do besides giving its value. Every pass that removes, moves or
// looks past an instruction asks here.
#pragma once

#include "passes/pass.h"

namespace dexmill::passes {

struct Effects {
  bool may_throw = false;
  // It writes a field or an array element that the instruction names.
  bool stores = false;
  // It may write anything, synchronize with another thread, or not end.
  bool is_barrier = false;
  // The class whose initializer it may run with visible effects, besides all the above.
  dex::TypeId initializes;
};

Effects effects_of(const ir::Method& method, ir::InstId id, PassContext& cx);

// Whether `call_facts` can be asked about it.
inline bool is_plain_call(const ir::Inst& inst) {
  return dex::in_range(inst.opcode, dex::Opcode::kInvokeVirtual, dex::Opcode::kInvokeInterface);
}

// Whether every use of `old_value` would verify with `value` in its place. Needs inferred types.
bool can_stand_for(ir::InstId value, ir::InstId old_value, PassContext& cx);

// The instruction before which something can be added at the end of a block: handlers must see it,
// and a test should stay next to its branch.
ir::InstId end_of(const ir::Method& method, ir::BlockId block);

}  // namespace dexmill::passes
