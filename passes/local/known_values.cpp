#include "passes/local/known_values.h"

#include <algorithm>

#include "passes/effects.h"
#include "passes/inlining/inlining.h"

namespace dexmill::passes {
namespace {

using ir::Answer;
using ir::InstId;
using ir::Op;
using ir::Opcode;

bool name_field(ir::Method& method, InstId access, PassContext& cx) {
  dex::FieldRef name = method.symbols().field(method[access].field());
  const FieldFacts field = cx.facts->field_facts(method[access].field());
  if (!field.declaring_class || field.declaring_class == name.owner) return false;
  // Naming the subclass loads it, which an instance of it shows to be possible.
  if (!field.resolves && field.is_static) return false;
  name.owner = field.declaring_class;
  const dex::FieldId definition = method.symbols().find_field(name);
  if (cx.facts->field_facts(definition).declaring_class != name.owner) return false;
  method[access].ref = definition.index;
  return true;
}

bool name_target(ir::Method& method, InstId id, PassContext& cx) {
  const ir::Inst& inst = method[id];
  if (!is_plain_call(inst) || inst.opcode == Opcode::kInvokeSuper) return false;
  const CallFacts call = cx.facts->call_facts(inst.opcode, inst.callee());
  const dex::MethodId target = call.only_target;
  if (!target || target == inst.callee() || !call.links || !call.may_name_target) return false;
  const dex::TypeId owner = method.symbols().method(target).owner;
  if (cx.facts->is_interface(owner) != Answer::kNo) return false;
  const Opcode invoke = inst.opcode == Opcode::kInvokeStatic ? inst.opcode : Opcode::kInvokeVirtual;
  // A call that names the superclass may have more targets, and would keep them all.
  if (cx.facts->call_facts(invoke, target).only_target != target) return false;
  if (invoke == Opcode::kInvokeVirtual) {
    const dex::TypeId named = method.symbols().method(inst.callee()).owner;
    const std::span<const dex::TypeId> classes = cx.types.classes(method.arg(id, 0));
    const bool is_proven = !classes.empty() && std::ranges::all_of(classes, [&](dex::TypeId each) {
      return cx.facts->is_subtype(each, owner) == Answer::kYes &&
             cx.facts->is_subtype(each, named) == Answer::kYes;
    });
    if (!is_proven) {
      cx.missed(id, "it has one target, but naming that would take a cast");
      return false;
    }
  }
  method[id].opcode = invoke;
  method[id].ref = target.index;
  return true;
}

}  // namespace

bool allow_growth(PassContext& cx, uint32_t units) {
  if (cx.inlining == nullptr) return false;
  cx.inlining->allowances += units;
  return true;
}

bool fold_string(ir::Method& method, InstId id, PassContext& cx) {
  const ir::Inst& inst = method[id];
  const bool loads = inst.op == Op::kFieldGet || inst.op == Op::kStaticGet;
  if (!loads && !is_plain_call(inst)) return false;
  // A sharper type than the declared one could spoil a join.
  const dex::TypeId declared =
      loads ? method.symbols().field(inst.field()).type : method.call_proto(inst).result;
  if (declared != cx.core.string) return false;
  const ValueFacts value = loads ? cx.facts->field_facts(inst.field()).value
                                 : cx.facts->call_facts(inst.opcode, inst.callee()).result;
  if (value.what != ValueFacts::Is::kString) return false;
  const Effects effects = effects_of(method, id, cx);
  if (effects.may_throw || effects.is_barrier || effects.initializes) return false;
  method.rewrite(id, Opcode::kConstString, {});
  method[id].ref = value.string().index;
  allow_growth(cx, 1);
  return true;
}

bool forward_result(ir::Method& method, InstId call, int64_t bits, PassContext& cx) {
  if (method[call].op != Op::kInvoke || method[call].kind == ir::Kind::kWide || bits < -8 ||
      bits > 7 || method.current(call) != call || !allow_growth(cx, 1)) {
    return false;
  }
  const InstId constant = method.make_const(ir::Kind::kNarrow, bits);
  const bool ends_block = !method[method[call].block].catches.empty();
  method.insert_before(ends_block ? call : method[call].next, constant);
  method.forward_uses(call, constant);
  return true;
}

bool reduce_to_null_check(ir::Method& method, InstId access, PassContext& cx) {
  const ir::Inst& inst = method[access];
  // In a constructor the object may be one that cannot be passed yet.
  if ((inst.flags & ir::kOperandsChecked) != 0 || method.is_constructor()) return false;
  const FieldFacts field = cx.facts->field_facts(inst.field());
  if (!field.ignores_writes || !field.resolves || !field.is_plain || field.is_static ||
      !allow_growth(cx, 2)) {
    return false;
  }
  method.rewrite(access, Opcode::kInvokeVirtual, {method.arg(access, 0)});
  method[access].ref = cx.names.get_class.index;
  method[access].kind = ir::Kind::kRef;
  return true;
}

bool name_definition(ir::Method& method, InstId id, PassContext& cx) {
  if (cx.inlining == nullptr) return false;
  const bool named =
      method[id].op == Op::kInvoke ? name_target(method, id, cx) : name_field(method, id, cx);
  return named && allow_growth(cx, 1);
}

bool needs_missing_instance(const ir::Method& method, InstId id, PassContext& cx) {
  const ir::Inst& inst = method[id];
  if (inst.op == Op::kFieldGet || inst.op == Op::kFieldPut) {
    const FieldFacts field = cx.facts->field_facts(inst.field());
    return (inst.op == Op::kFieldGet ? field.resolves : field.writable) && !field.is_static &&
           cx.facts->class_facts(method.symbols().field(inst.field()).owner).never_instantiated;
  }
  return is_plain_call(inst) && ir::Method::has_receiver(inst) && !method.calls_constructor(id) &&
         cx.facts->class_facts(method.symbols().method(inst.callee()).owner).never_instantiated &&
         cx.facts->call_facts(inst.opcode, inst.callee()).links;
}

}  // namespace dexmill::passes
