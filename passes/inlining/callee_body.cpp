#include "passes/inlining/callee_body.h"

#include <algorithm>

#include "passes/local/interval.h"

namespace dexmill::passes {

using ir::BlockId;
using ir::InstId;
using ir::Op;

bool is_proven(const ir::Types& types, InstId value, dex::TypeId type, PassContext& cx) {
  const char letter = cx.method().symbols().letter(type);
  if (!types.usable_as(value, ir::demanded_use(letter))) return false;
  return type == cx.core.object || std::ranges::all_of(types.classes(value), [&](dex::TypeId each) {
           return each == type ||
                  (letter != '[' && cx.facts->is_subtype(each, type) == ir::Answer::kYes);
         });
}

bool CalleeBody::load(const dex::Method& callee, PassContext& cx) {
  source = &callee;
  if (!lines_.read(*callee.code, cx.devices.min_sdk) || !lines_.has_room_for_frames()) return false;
  method.reset(cx.method().symbols(), callee.id, callee.flags);
  if (!lifter_.lift(*callee.code, lines_.input_lines(), lines_.lines_are_offsets()) ||
      verifier_.verify(*cx.facts, false).what != ir::Verdict::Is::kValid) {
    return false;
  }
  if (method.may_have(Op::kMove))
    ir::remove_copies(method, cfg.order(), ir::Through::kMoves, origins_);
  ir::count_uses(method, cfg.order(), uses_);
  parameters_.clear();
  for (const InstId id : method.insts(ir::Method::kEntry)) {
    if (method[id].op == Op::kParam) parameters_.push_back(id);
  }
  return true;
}

bool CalleeBody::returns_proven_types(PassContext& cx) {
  return std::ranges::all_of(cfg.order(), [&](BlockId block) {
    const InstId last = method[block].last;
    return method[last].op != Op::kReturn || method[last].arg_count == 0 ||
           is_proven(types_, method.arg(last, 0), method.proto().result, cx);
  });
}

InstId CalleeBody::first_effect() const {
  if (!method[ir::Method::kEntry].catches.empty()) return {};
  for (const InstId id : method.insts(ir::Method::kEntry)) {
    if (method[id].can_throw() && method[id].opcode != ir::Opcode::kConstString) return id;
  }
  return {};
}

std::optional<uint32_t> CalleeBody::folded_units(const ir::Method& caller,
                                                 std::span<const InstId> args) const {
  const auto known = [&](InstId value) {
    if (method.is_const(value)) return Interval::exactly(method[value].literal);
    const InstId passed = method[value].op == Op::kParam ? args[method[value].ref] : InstId();
    if (passed && caller.is_const(passed)) return Interval::exactly(caller[passed].literal);
    const bool is_object =
        passed && (caller[passed].op == Op::kConstRef || caller[passed].op == Op::kNewInstance ||
                   caller.is_receiver(passed));
    return is_object ? Interval::non_null() : Interval::any(ir::Kind::kNarrow);
  };
  uint32_t units = 0;
  BlockId block = ir::Method::kEntry;
  for (size_t steps = 0; steps < method.block_limit(); ++steps) {
    if (!method[block].catches.empty()) break;
    for (const InstId id : method.insts(block)) {
      const ir::Inst& inst = method[id];
      if (inst.op == Op::kConst) units += 1;
      if (inst.op > Op::kConst && inst.op < Op::kGoto) units += dex::info(inst.opcode).units;
      if (inst.op == Op::kInvoke && uses_[id] > 0) units += 1;
    }
    const InstId last = method[block].last;
    if (method[last].op == Op::kReturn || method[last].op == Op::kThrow) return units;
    size_t edge = 0;
    if (method[last].op == Op::kSwitch) {
      const Interval key = known(method.arg(last, 0));
      if (!key.is_constant()) break;
      const std::vector<ir::Edge>& succs = method[block].succs;
      const auto found = std::ranges::find(succs.begin() + 1, succs.end(), key.low, &ir::Edge::key);
      edge = found == succs.end() ? 0 : found - succs.begin();
    } else if (method[last].op == Op::kIf) {
      const Interval left = known(method.arg(last, 0));
      const Interval right =
          method[last].arg_count == 2 ? known(method.arg(last, 1)) : Interval::exactly(0);
      const ir::Condition taken = ir::condition_of(method[last].opcode);
      edge = left.given(taken, right).is_empty() ? 0 : 1;
      if (edge == 1 && !left.given(ir::negated(taken), right).is_empty()) break;
    }
    block = method[block].succs[edge].target;
  }
  return std::nullopt;
}

}  // namespace dexmill::passes
