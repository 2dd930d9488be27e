// Replaces an instruction by an earlier one that is certain to have given the same value, a load
// by what was just stored, and removes a store of what is already there.
//
// Memory is split into regions that cannot alias: one for each kind of array element, and a few for
// fields, by name. Each has a version, which a store to it or any barrier renews, and a load's
// version is part of its identity.
#include <algorithm>

#include "passes/effects.h"
#include "passes/local/expression_table.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using ir::Opcode;

constexpr size_t kFieldRegions = 8;
constexpr size_t kAnyRegion = ir::kAccesses + kFieldRegions;  // What a call may read.
using Heap = std::array<uint32_t, kAnyRegion + 1>;

size_t region_of(const ir::Method& method, const ir::Inst& access) {
  if (access.op == Op::kArrayGet || access.op == Op::kArrayPut) {
    return size_t(ir::access_of(access.opcode));
  }
  size_t hash = 0;
  for (const char letter : method.symbols().text(method.symbols().field(access.field()).name)) {
    hash = hash * 3 + uint8_t(letter);
  }
  return ir::kAccesses + hash % kFieldRegions;
}

// A narrow store truncates, so a load gives the value back only if it was narrow already.
bool survives_store(const ir::Method& method, InstId value, ir::Access access) {
  if (access <= ir::Access::kObject) return true;
  const ir::Inst& def = method[value];
  switch (def.op) {
    case Op::kConst: return def.literal == 0 || def.literal == 1;
    case Op::kInstanceOf: return true;
    case Op::kUnary: return ir::access_of(ir::op_info(def.opcode).result_type) == access;
    case Op::kArrayGet:
    case Op::kFieldGet:
    case Op::kStaticGet: return ir::access_of(def.opcode) == access;
    default: return false;
  }
}

struct Cse final : MethodPass {
  Option<int64_t> reach{this, "reach", 24,
                        "In a method short of registers, how many instructions apart two equal "
                        "ones may be."};
  Counter eliminated{this, "instructions_eliminated_cse", "Instructions replaced by earlier ones."};
  Counter stores{this, "stores_eliminated", "Stores of a value that was already there."};

  void run(ir::Method& method, PassContext& cx) override {
    if (method.may_have(Op::kFieldPut) || method.may_have(Op::kStaticPut) ||
        method.may_have(Op::kArrayPut)) {
      cx.types.infer();
    }
    const std::span<const BlockId> order = cx.cfg.dominator_order();
    table.reset(method.inst_limit());
    heap_after.resize(method.block_limit());
    last_version = time = 0;
    redundant.clear();
    for (const BlockId block : order) {
      enter(method, block, cx);
      for (const InstId id : method.insts(block)) visit(method, id, cx);
      heap_after[block] = heap;
    }
    // Last, since removing an instruction can remove edges.
    for (const InstId id : redundant) method.remove(id);
  }

  // A handler gets the versions after the thrower, which may have written before it threw.
  void enter(const ir::Method& method, BlockId block, PassContext& cx) {
    const std::vector<BlockId>& preds = method[block].preds;
    if (preds.empty() || cx.cfg.is_loop_header(block)) return heap.fill(++last_version);
    heap = heap_after[preds[0]];
    ++last_version;
    for (const BlockId pred : std::span(preds).subspan(1)) {
      for (size_t region = 0; region < heap.size(); ++region) {
        if (heap[region] != heap_after[pred][region]) heap[region] = last_version;
      }
    }
  }

  const ExpressionTable::Entry* find(const ir::Method& method, const Expression& expression,
                                     InstId at, PassContext& cx) {
    const ExpressionTable::Entry* entry = table.find(expression);
    const BlockId block = method[at].block;
    if (entry == nullptr || method[entry->inst].block == block) return entry;
    return cx.cfg.completes_before(entry->inst, block) ? entry : nullptr;
  }

  void visit(ir::Method& method, InstId id, PassContext& cx) {
    const ir::Inst& inst = method[id];
    ++time;
    if (inst.op <= Op::kException || inst.op >= Op::kGoto) return;
    Effects effects = effects_of(method, id, cx);
    if (effects.initializes && was_triggered(method, id, effects.initializes, cx)) {
      effects.initializes = {};
    }
    if (effects.is_barrier || effects.initializes) heap.fill(++last_version);
    if (effects.is_barrier) return;
    if (effects.stores) return visit_store(method, id, cx);
    if (method.calls_constructor(id)) return heap.fill(++last_version);
    if (inst.arg_count > Expression::kMaxOperands) return;
    Expression expression = expression_of(method, id, inst.arg_count);
    if (!is_repeatable(method, id, expression.heap, cx)) return;
    const ExpressionTable::Entry* earlier = find(method, expression, id, cx);
    if (earlier != nullptr && is_worth_reusing(method, id, *earlier, cx)) {
      if (inst.kind != ir::Kind::kVoid) method.forward_uses(id, earlier->value);
      redundant.push_back(id);
      cx.count(eliminated);
    } else {
      table.put({expression, id, id, time});
    }
  }

  // Once a trigger has completed, the class is initialized or this thread is initializing it.
  bool was_triggered(ir::Method& method, InstId id, dex::TypeId type, PassContext& cx) {
    const Expression trigger{.opcode = Opcode::kNewInstance, .ref = type.index};
    if (find(method, trigger, id, cx) == nullptr) {
      table.put({trigger, id});
      return false;
    }
    method[id].flags |= ir::kClassInitialized;
    return true;
  }

  // Constants count by their bits, so that two loads of one index are the same operand.
  Expression expression_of(const ir::Method& method, InstId id, size_t operands) {
    const ir::Inst& inst = method[id];
    Expression expression{.opcode = inst.opcode, .ref = inst.ref, .literal = inst.literal};
    for (size_t index = 0; index < operands; ++index) {
      InstId& operand = expression.operands[index] = method.arg(id, index);
      if (!method.is_const(operand)) continue;
      const Expression constant{.opcode = method[operand].opcode,
                                .literal = method[operand].literal};
      if (const ExpressionTable::Entry* first = table.find(constant)) {
        operand = first->value;
      } else {
        table.put({constant, operand, operand});
      }
    }
    if (inst.op == Op::kBinary && operands == 2 && ir::is_commutative(inst.opcode) &&
        expression.operands[0] > expression.operands[1]) {
      std::swap(expression.operands[0], expression.operands[1]);
    }
    return expression;
  }

  bool is_repeatable(const ir::Method& method, InstId id, uint32_t& version,
                     PassContext& cx) const {
    const ir::Inst& inst = method[id];
    switch (inst.op) {
      case Op::kConstRef:
      case Op::kCheckCast:
      case Op::kInstanceOf:
      case Op::kArrayLength:
      case Op::kUnary:
      case Op::kBinary: return true;
      case Op::kCompare: return !cx.devices.need_branch_next_to_compare();
      case Op::kFieldGet:
      case Op::kStaticGet:
        if (inst.field() == cx.names.sdk_int || cx.facts->field_facts(inst.field()).is_fixed) {
          return true;
        }
        [[fallthrough]];
      case Op::kArrayGet: version = heap[region_of(method, inst)]; return true;
      case Op::kInvoke: {
        const CallFacts call = cx.facts->call_facts(inst.opcode, inst.callee());
        if (call.reads_heap) version = heap[kAnyRegion];
        return call.same_result && call.no_side_effects;
      }
      default: return false;
    }
  }

  bool is_worth_reusing(const ir::Method& method, InstId id, const ExpressionTable::Entry& earlier,
                        PassContext& cx) const {
    if (earlier.inst != earlier.value && !can_stand_for(earlier.value, id, cx)) {
      cx.missed(id, "the value stored there has a type that its uses may not accept");
      return false;
    }
    // A value that is kept in a high register costs a move at each end.
    if (cx.input_registers > kRoomyFrame && time - earlier.time > *reach &&
        method[id].op != Op::kInvoke) {
      cx.missed(id, "the same value is too far back to hold a register for");
      return false;
    }
    return true;
  }

  void visit_store(ir::Method& method, InstId id, PassContext& cx) {
    const ir::Inst& inst = method[id];
    if (inst.op == Op::kFillArrayData) return heap.fill(++last_version);
    const InstId value = method.args(id).back();
    uint32_t& version = heap[region_of(method, inst)];
    Expression load = expression_of(method, id, inst.arg_count - 1);
    load.opcode = inst.opcode + -ir::kAccesses;
    load.heap = version;
    const ExpressionTable::Entry* earlier = find(method, load, id, cx);
    if (earlier != nullptr && earlier->value == value &&
        (inst.op == Op::kArrayPut || cx.facts->field_facts(inst.field()).writable)) {
      redundant.push_back(id);
      return cx.count(stores);
    }
    load.heap = heap[kAnyRegion] = version = ++last_version;
    if (survives_store(method, value, ir::access_of(inst.opcode)))
      table.put({load, id, value, time});
  }

  static constexpr uint32_t kRoomyFrame = 12;
  ExpressionTable table;
  Heap heap{};
  IdVector<BlockId, Heap> heap_after;
  uint32_t last_version = 0;
  uint32_t time = 0;
  std::vector<InstId> redundant;
};

}  // namespace

std::unique_ptr<MethodPass> make_cse() { return std::make_unique<Cse>(); }

}  // namespace dexmill::passes
