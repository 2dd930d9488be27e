#include "passes/local/value_analysis.h"

#include "passes/effects.h"

namespace dexmill::passes {
namespace {

using ir::BlockId;
using ir::Condition;
using ir::InstId;
using ir::Op;

constexpr int kMaxRounds = 24;
constexpr uint32_t kSeveralEdges = UINT32_MAX;
// Making a larger array can run out of memory, which is an effect.
constexpr int64_t kSmallArray = 1024;
constexpr Interval kZero{0, 0};

Interval given(const ValueFacts& known, const Interval& otherwise) {
  if (known.what == ValueFacts::Is::kNumber) return Interval::exactly(known.bits);
  return known.is_non_null() ? Interval::non_null() : otherwise;
}

}  // namespace

bool ValueAnalysis::run(const ir::Method& method, PassContext& cx) {
  method_ = &method;
  cx_ = &cx;
  const std::span<const BlockId> order = cx.cfg.dominator_order();
  values_.assign(method.inst_limit(), {});
  blocks_.assign(method.block_limit(), {});
  only_edge_.resize(method.block_limit());
  uint32_t edges = 0;
  for (const BlockId block : order) {
    blocks_[block].first_edge = std::exchange(edges, edges + method[block].succs.size());
  }
  can_take_.assign(edges, 0);
  blocks_[ir::Method::kEntry].reached = true;
  for (int round = 0; round < kMaxRounds; ++round) {
    loop_changed_ = false;
    shortcuts_.clear();
    scopes_.clear();
    undo_.clear();
    flowed_from_.assign(method.block_limit(), {});
    for (const BlockId block : order) {
      if (is_reached(block)) visit(block);
    }
    if (!loop_changed_) return true;
  }
  return false;
}

// A cast is its operand under another type, so what is learnt of one is true of both.
InstId ValueAnalysis::uncast(InstId value) const {
  while ((*method_)[value].op == Op::kCheckCast) value = method_->arg(value, 0);
  return value;
}

void ValueAnalysis::narrow(InstId value, const Interval& to) {
  value = uncast(value);
  if (values_[value].here != to) undo_.emplace_back(value, std::exchange(values_[value].here, to));
}

void ValueAnalysis::undo_to(size_t size) {
  for (; undo_.size() > size; undo_.pop_back())
    values_[undo_.back().first].here = undo_.back().second;
}

void ValueAnalysis::visit(BlockId block) {
  const ir::Method& method = *method_;
  for (; !scopes_.empty() && !cx_->cfg.dominates(scopes_.back().block, block); scopes_.pop_back()) {
    undo_to(scopes_.back().first_undo);
  }
  scopes_.push_back({block, undo_.size()});
  const std::vector<BlockId>& preds = method[block].preds;
  if (preds.size() == 1 && !method[block].is_handler) assume_edge(preds[0], only_edge_[block]);
  blocks_[block].failure = {};
  const InstId thrower = method[block].catches.empty() ? InstId() : method.thrower(block);
  for (const InstId id : method.insts(block)) {
    if (id == thrower) {
      for (const ir::CatchEdge& edge : method[block].catches) flow(block, edge.target);
    }
    if (!visit_inst(id)) {
      blocks_[block].failure = id;
      return;
    }
    // The handlers lie below this block too, so its thrower has completed only along the edge.
    if (id != thrower) assume_completed(id);
  }
  leave(block);
}

// Returns false if the instruction cannot complete.
bool ValueAnalysis::visit_inst(InstId id) {
  const ir::Inst& inst = (*method_)[id];
  if (inst.can_throw() && !check_operands(id)) return false;
  if (inst.kind == ir::Kind::kVoid) return true;
  ValueState& state = values_[id];
  if (inst.op != Op::kPhi) state.at_definition = result_of(id);
  state.here = state.at_definition;
  return true;
}

// Visits the operands for which null makes the instruction throw.
template <class Visit>
void ValueAnalysis::each_dereferenced(InstId id, const Visit& visit) {
  const ir::Inst& inst = (*method_)[id];
  switch (inst.op) {
    case Op::kInvoke:
      if (is_plain_call(inst) && inst.arg_count > 0) {
        const int checked =
            cx_->facts->call_facts(inst.opcode, inst.callee()).null_checked_argument;
        if (checked >= 0) visit(method_->arg(id, checked));
      }
      if (!ir::Method::has_receiver(inst)) return;
      [[fallthrough]];
    case Op::kMonitorEnter:
    case Op::kArrayLength:
    case Op::kFillArrayData:
    case Op::kArrayGet:
    case Op::kArrayPut:
    case Op::kFieldGet:
    case Op::kFieldPut: return visit(method_->arg(id, 0));
    default: return;
  }
}

bool ValueAnalysis::check_operands(InstId id) {
  const ir::Method& method = *method_;
  const ir::Inst& inst = method[id];
  bool safe = true;
  bool fails = false;
  const auto need_non_zero = [&](const Interval& value) {
    safe &= !value.may_be(0);
    fails |= value.is_zero();
  };
  each_dereferenced(id, [&](InstId value) { need_non_zero(here(value)); });
  if (inst.op == Op::kInstanceOf) {
    safe = !here(method.arg(id, 0)).may_be(0);
  } else if (inst.op == Op::kCheckCast) {
    fails = !here(id).may_be(0) && cx_->facts->class_facts(inst.type()).never_instantiated;
  } else if (inst.op == Op::kBinary) {
    const bool reversed = inst.arg_count == 1;
    need_non_zero(reversed ? Interval::exactly(inst.literal) : here(method.arg(id, 1)));
  } else if (inst.op == Op::kNewArray) {
    safe = here(method.arg(id, 0)).within({0, kSmallArray});
    fails = here(method.arg(id, 0)).high < 0;
  } else if (inst.op == Op::kArrayGet || inst.op == Op::kArrayPut) {
    const InstId array = uncast(method.arg(id, 0));
    const Interval& index = here(method.arg(id, 1));
    safe &= method[array].op == Op::kNewArray && index.low >= 0 &&
            index.high < here(method.arg(array, 0)).low;
    fails |= index.high < 0;
  }
  values_[id].operands_checked = safe;
  return !fails;
}

void ValueAnalysis::assume_completed(InstId id) {
  if ((*method_)[id].op == Op::kCheckCast && here(id).may_be(0) &&
      cx_->facts->class_facts((*method_)[id].type()).never_instantiated) {
    return narrow(id, kZero);
  }
  if (!(*method_)[id].can_throw() || values_[id].operands_checked) return;
  each_dereferenced(id,
                    [&](InstId value) { narrow(value, here(value).given(Condition::kNe, kZero)); });
}

Interval ValueAnalysis::result_of_load(InstId id) {
  const ir::Inst& inst = (*method_)[id];
  if (inst.op == Op::kStaticGet && inst.field() == cx_->names.sdk_int) {
    return {cx_->devices.min_sdk, INT32_MAX};
  }
  const Interval any = Interval::of_load(ir::access_of(inst.opcode));
  if (inst.op == Op::kArrayGet) return any;
  const FieldFacts field = cx_->facts->field_facts(inst.field());
  return field.constant ? Interval::exactly(*field.constant) : given(field.value, any);
}

Interval ValueAnalysis::result_from_outside(InstId id) {
  const ir::Inst& inst = (*method_)[id];
  const Interval any = Interval::any(inst.kind);
  if (inst.op == Op::kParam) {
    if (method_->is_receiver(id)) return Interval::non_null();
    const std::span<const ValueFacts> known = cx_->facts->parameter_facts();
    return inst.ref < known.size() ? given(known[inst.ref], any) : any;
  }
  if (!is_plain_call(inst)) return any;
  const CallFacts call = cx_->facts->call_facts(inst.opcode, inst.callee());
  return inst.kind == ir::Kind::kRef && call.returns_non_null ? Interval::non_null()
                                                              : given(call.result, any);
}

Interval ValueAnalysis::result_of(InstId id) {
  const ir::Method& method = *method_;
  const ir::Inst& inst = method[id];
  switch (inst.op) {
    case Op::kConst: return Interval::exactly(inst.literal);
    case Op::kMove:
    case Op::kCheckCast: return here(method.arg(id, 0));
    case Op::kParam:
    case Op::kInvoke: return result_from_outside(id);
    case Op::kException:
    case Op::kConstRef:
    case Op::kNewInstance:
    case Op::kNewArray:
    case Op::kFilledNewArray: return Interval::non_null();
    case Op::kInstanceOf:
      if (cx_->facts->class_facts(inst.type()).never_instantiated) return kZero;
      return {0, here(method.arg(id, 0)).is_zero() ? 0 : 1};
    case Op::kArrayLength: {
      const InstId array = uncast(method.arg(id, 0));
      if (method[array].op == Op::kFilledNewArray)
        return Interval::exactly(method[array].arg_count);
      if (method[array].op != Op::kNewArray) return {0, INT32_MAX};
      return here(method.arg(array, 0)).given(Condition::kGe, kZero);
    }
    case Op::kArrayGet:
    case Op::kFieldGet:
    case Op::kStaticGet: return result_of_load(id);
    case Op::kCompare:
    case Op::kUnary:
    case Op::kBinary: {
      const Interval& first = here(method.arg(id, 0));
      if (inst.arg_count == 2) return evaluate(inst.opcode, first, here(method.arg(id, 1)));
      const Interval literal = Interval::exactly(inst.literal);
      const bool reversed = inst.opcode == ir::Opcode::kSubInt;
      return evaluate(inst.opcode, reversed ? literal : first, reversed ? first : literal);
    }
    default: return Interval::any(inst.kind);
  }
}

bool ValueAnalysis::may_take(BlockId block, size_t edge) {
  const ir::Method& method = *method_;
  const InstId branch = method[block].last;
  const ir::Inst& inst = method[branch];
  if (inst.op == Op::kGoto) return true;
  const Interval& value = here(method.arg(branch, 0));
  if (inst.op == Op::kSwitch) {
    const std::span<const ir::Edge> succs = method[block].succs;
    if (edge > 0) return value.may_be(succs[edge].key);
    return !value.is_constant() ||
           std::ranges::count(succs.subspan(1), value.low, &ir::Edge::key) == 0;
  }
  const Condition condition =
      ir::condition_of(edge == 1 ? inst.opcode : ir::negated_branch(inst.opcode));
  if (inst.arg_count == 1) return !value.given(condition, kZero).is_empty();
  if (uncast(method.arg(branch, 0)) == uncast(method.arg(branch, 1))) {
    return !kZero.given(condition, kZero).is_empty();
  }
  const Interval& other = here(method.arg(branch, 1));
  return !value.given(condition, other).is_empty() &&
         !other.given(ir::mirrored(condition), value).is_empty();
}

void ValueAnalysis::assume_edge(BlockId from, size_t edge) {
  const ir::Method& method = *method_;
  const InstId branch = method[from].last;
  const ir::Inst& inst = method[branch];
  if (!method[from].catches.empty()) return assume_completed(method.thrower(from));
  if (inst.op == Op::kGoto || edge == kSeveralEdges) return;
  const InstId left = method.arg(branch, 0);
  if (inst.op == Op::kSwitch) {
    if (edge > 0) narrow(left, Interval::exactly(method[from].succs[edge].key));
    return;
  }
  const Condition condition =
      ir::condition_of(edge == 1 ? inst.opcode : ir::negated_branch(inst.opcode));
  if (inst.arg_count == 1) {
    narrow(left, here(left).given(condition, kZero));
  } else {
    const InstId right = method.arg(branch, 1);
    narrow(left, here(left).given(condition, here(right)));
    narrow(right, here(right).given(ir::mirrored(condition), here(left)));
  }
  if (method[left].op == Op::kInstanceOf && !here(left).may_be(0)) {
    const InstId tested = method.arg(left, 0);
    narrow(tested, here(tested).given(Condition::kNe, kZero));
  }
}

void ValueAnalysis::leave(BlockId block) {
  const std::vector<ir::Edge>& succs = (*method_)[block].succs;
  uint8_t* can_take = can_take_.data() + blocks_[block].first_edge;
  for (uint32_t edge = 0; edge < succs.size(); ++edge) {
    can_take[edge] |= may_take(block, edge) ? 1 : 0;
    if (can_take[edge] == 0) continue;
    const BlockId to = succs[edge].target;
    only_edge_[to] = std::exchange(flowed_from_[to], block) == block ? kSeveralEdges : edge;
  }
  for (uint32_t edge = 0; edge < succs.size(); ++edge) {
    const BlockId to = succs[edge].target;
    if (can_take[edge] == 0 || std::exchange(flowed_from_[to], {}) != block) continue;
    if ((*method_)[to].preds.size() == 1 && (*method_)[(*method_)[to].first].op != Op::kPhi) {
      blocks_[to].reached = true;
      continue;
    }
    const size_t before = undo_.size();
    assume_edge(block, only_edge_[to]);
    flow(block, to);
    find_shortcut(block, to);
    undo_to(before);
  }
}

// On a back edge, a bound that moves goes all the way at once, so that a loop settles quickly.
void ValueAnalysis::flow(BlockId from, BlockId to) {
  const ir::Method& method = *method_;
  const bool goes_back = cx_->cfg.rank(to) <= cx_->cfg.rank(from);
  loop_changed_ |= !std::exchange(blocks_[to].reached, true) && goes_back;
  if (method[method[to].first].op != Op::kPhi) return;
  const size_t index = method.pred_index(to, from);
  for (const InstId phi : method.phis(to)) {
    Interval& known = values_[phi].at_definition;
    Interval joined = known.joined(here(method.arg(phi, index)));
    if (goes_back && !known.is_empty()) {
      const Interval any = Interval::any(method[phi].kind);
      if (joined.low < known.low) joined.low = any.low;
      if (joined.high > known.high) joined.high = any.high;
    }
    loop_changed_ |= goes_back && (!joined.within(known) || joined.may_be(0) != known.may_be(0));
    known = joined;
  }
}

void ValueAnalysis::find_shortcut(BlockId from, BlockId through) {
  const ir::Method& method = *method_;
  const std::vector<ir::Edge>& succs = method[through].succs;
  if (succs.size() < 2 || cx_->cfg.is_loop_header(through)) return;
  InstId id = method.first_after_phis(through);
  while (method.is_const(id)) id = method[id].next;
  if (id != method[through].last) return;
  const size_t index = method.pred_index(through, from);
  for (const InstId operand : method.args(id)) {
    if (method[operand].block != through) continue;
    narrow(operand, method.is_const(operand) ? Interval::exactly(method[operand].literal)
                                             : here(method.arg(operand, index)));
  }
  BlockId only;
  for (size_t edge = 0; edge < succs.size(); ++edge) {
    if (!may_take(through, edge)) continue;
    if (only) return;
    only = succs[edge].target;
  }
  if (only) shortcuts_.push_back({from, through, only});
}

}  // namespace dexmill::passes
