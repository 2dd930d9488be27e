// Rewrites that look at one instruction and the definitions of its operands.
#include <algorithm>

#include "passes/effects.h"
#include "passes/local/known_values.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using enum dex::Opcode;
using ir::Arithmetic;
using ir::InstId;
using ir::Op;

// Whether `x OP constant` is x.
bool is_identity(dex::Opcode opcode, int64_t constant) {
  switch (ir::arithmetic_of(opcode)) {
    case Arithmetic::kAdd:
    case Arithmetic::kSub:
    case Arithmetic::kOr:
    case Arithmetic::kXor: return constant == 0;
    case Arithmetic::kMul:
    case Arithmetic::kDiv: return constant == 1;
    case Arithmetic::kRem: return false;
    case Arithmetic::kAnd: return constant == -1;
    default: return (constant & (opcode < kAddLong ? 31 : 63)) == 0;
  }
}

struct Peephole final : MethodPass {
  Counter arithmetic{this, "arithmetic_simplified", "Identities removed and literal forms chosen."};
  Counter branches{this, "branches_simplified", "Comparisons with zero and one-case switches."};
  Counter results{this, "results_forwarded", "Results known to be the call's receiver."};
  Counter builders{this, "string_builders_seeded", "First appends moved into the constructor."};
  Counter ignored{this, "writes_made_null_checks",
                  "Writes that nothing sees, but for their check."};
  Counter rebound{this, "references_bound", "Calls and accesses made to name their definition."};

  void run(ir::Method& method, PassContext& cx) override {
    if (method.may_have(Op::kInvoke) && needs_types(method, cx)) cx.types.infer();
    seeds.clear();
    for (const ir::BlockId block : cx.cfg.order()) {
      for (const InstId id : method.insts(block)) {
        switch (method[id].op) {
          case Op::kBinary: simplify_binary(method, id, cx); break;
          case Op::kArrayLength: simplify_length(method, id, cx); break;
          case Op::kIf: simplify_if(method, id, cx); break;
          case Op::kSwitch: simplify_switch(method, id, cx); break;
          case Op::kInvoke: simplify_call(method, id, cx); break;
          case Op::kFieldGet:
          case Op::kFieldPut:
          case Op::kStaticGet:
          case Op::kStaticPut: simplify_access(method, id, cx); break;
          default: break;
        }
      }
    }
    if (!seeds.empty()) seed_builders(method, cx);
  }

  void simplify_binary(ir::Method& method, InstId id, PassContext& cx) const {
    const dex::Opcode opcode = method[id].opcode;
    // Floats have no identities: adding zero changes -0.0, and any operation can change a NaN.
    if (opcode >= kAddFloat) return;
    InstId left = method.arg(id, 0);
    if (method[id].arg_count == 1) {
      if (opcode == kSubInt || !is_identity(opcode, method[id].literal)) return;
      method.replace_with(id, left);
      return cx.count(arithmetic);
    }
    InstId right = method.arg(id, 1);
    const bool swapped =
        !method.is_const(right) && (opcode == kSubInt || ir::is_commutative(opcode));
    if (swapped) std::swap(left, right);
    if (!method.is_const(right)) return;
    int64_t literal = method[right].literal;
    if (!(swapped && opcode == kSubInt) && is_identity(opcode, literal)) {
      method.replace_with(id, left);
      return cx.count(arithmetic);
    }
    if (opcode >= kAddLong) return;
    const bool adds_negation = opcode == kSubInt && !swapped;
    if (adds_negation) literal = -literal;
    if (opcode >= kShlInt) literal &= 31;
    if (literal != int16_t(literal)) return;
    method.set_args(id, {left});
    method[id].opcode = adds_negation ? kAddInt : opcode;
    method[id].literal = literal;
    cx.count(arithmetic);
  }

  // The array exists only if its size was valid, and arrays never resize.
  void simplify_length(ir::Method& method, InstId id, PassContext& cx) const {
    const InstId array = method.arg(id, 0);
    if (method[array].op != Op::kNewArray) return;
    method.replace_with(id, method.arg(array, 0));
    cx.count(arithmetic);
  }

  void simplify_if(ir::Method& method, InstId id, PassContext& cx) const {
    if (method[id].arg_count == 1) return;
    const ir::Condition condition = ir::condition_of(method[id].opcode);
    if (method.is_const(method.arg(id, 1), 0)) {
      method.set_args(id, {method.arg(id, 0)});
    } else if (method.is_const(method.arg(id, 0), 0)) {
      method.rewrite(id, kIfEq + int(ir::mirrored(condition)), {method.arg(id, 1)});
    } else {
      return;
    }
    cx.count(branches);
  }

  void simplify_switch(ir::Method& method, InstId id, PassContext& cx) const {
    const std::vector<ir::Edge>& succs = method[method[id].block].succs;
    if (succs.size() != 2) return;
    const InstId key = method.make_const(ir::Kind::kNarrow, succs[1].key);
    method.insert_before(end_of(method, method[id].block), key);
    method.rewrite(id, kIfEq, {method.arg(id, 0), key});
    simplify_if(method, id, cx);
    cx.count(branches);
  }

  static bool returns_receiver(const ir::Inst& call, PassContext& cx) {
    return call.kind == ir::Kind::kRef && is_plain_call(call) && ir::Method::has_receiver(call) &&
           cx.facts->call_facts(call.opcode, call.callee()).returns_receiver;
  }

  static bool needs_types(const ir::Method& method, PassContext& cx) {
    for (const ir::BlockId block : cx.cfg.order()) {
      for (const InstId id : method.insts(block)) {
        const ir::Inst& inst = method[id];
        if (!is_plain_call(inst) || !ir::Method::has_receiver(inst)) continue;
        const CallFacts call = cx.facts->call_facts(inst.opcode, inst.callee());
        if (call.returns_receiver || (call.only_target && call.only_target != inst.callee())) {
          return true;
        }
      }
    }
    return false;
  }

  void simplify_access(ir::Method& method, InstId id, PassContext& cx) const {
    if (method[id].op == Op::kFieldPut && reduce_to_null_check(method, id, cx)) {
      cx.count(ignored);
    } else if (name_definition(method, id, cx)) {
      cx.count(rebound);
    }
  }

  void simplify_call(ir::Method& method, InstId id, PassContext& cx) {
    if (name_definition(method, id, cx)) cx.count(rebound);
    if (!returns_receiver(method[id], cx)) return;
    if (!can_stand_for(method.arg(id, 0), id, cx)) {
      return cx.missed(id, "it returns its receiver, but under another type");
    }
    method.forward_uses(id, method.arg(id, 0));
    cx.count(results);
    if (method[id].callee() == cx.names.builder_append_string) seeds.push_back(id);
  }

  // new StringBuilder().append("a") => new StringBuilder("a"). Only the capacity differs, so the
  // builder must be used for nothing but appending and its string.
  void seed_builders(ir::Method& method, PassContext& cx) {
    escapes.assign(method.inst_limit(), 0);
    for (const ir::BlockId block : cx.cfg.order()) {
      for (const InstId id : method.insts(block)) {
        const ir::Inst& inst = method[id];
        const bool builds = is_plain_call(inst) && (inst.callee() == cx.names.builder_init ||
                                                    inst.callee() == cx.names.builder_to_string ||
                                                    is_append(method, id, cx));
        for (const InstId operand : method.args(id).subspan(builds ? 1 : 0)) escapes[operand] = 1;
      }
    }
    for (const InstId append : seeds) {
      const InstId builder = method.arg(append, 0);
      const InstId text = method.arg(append, 1);
      InstId init = method[append].previous;
      if (init == text) init = method[text].previous;
      if (!init || method[text].opcode != kConstString || escapes[builder] != 0 ||
          method[init].opcode != kInvokeDirect || method[init].callee() != cx.names.builder_init ||
          method.arg(init, 0) != builder) {
        continue;
      }
      method.remove(init);
      method.rewrite(append, kInvokeDirect, {builder, text});
      method[append].ref = cx.names.builder_init_with_string.index;
      cx.count(builders);
    }
  }

  // One whose result has become its receiver.
  static bool is_append(const ir::Method& method, InstId call, PassContext& cx) {
    const dex::MethodRef& callee = method.symbols().method(method[call].callee());
    const dex::MethodRef& model = method.symbols().method(cx.names.builder_append_string);
    return callee.owner == model.owner && callee.name == model.name && method.current(call) != call;
  }

  std::vector<InstId> seeds;
  IdVector<InstId, uint8_t> escapes;
};

}  // namespace

std::unique_ptr<MethodPass> make_peephole() { return std::make_unique<Peephole>(); }

}  // namespace dexmill::passes
