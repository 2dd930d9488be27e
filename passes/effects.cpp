#include "passes/effects.h"

#include <algorithm>

#include "ir/device_check.h"

namespace dexmill::passes {
namespace {

using ir::Op;

constexpr Effects kAnything{.may_throw = true, .is_barrier = true};

Effects with_trigger(Effects effects, const ir::Inst& inst, dex::TypeId type, PassContext& cx) {
  if ((inst.flags & ir::kClassInitialized) != 0) return effects;
  if (!type) return kAnything;
  if (cx.facts->init_facts(type).has_effects) effects.initializes = type;
  return effects;
}

Effects of_field_access(const ir::Inst& inst, PassContext& cx) {
  const bool stores = inst.kind == ir::Kind::kVoid;
  const bool is_static = inst.op >= Op::kStaticGet;
  if (inst.field() == cx.names.sdk_int && is_static && !stores) return {};
  const FieldFacts field = cx.facts->field_facts(inst.field());
  if (!field.is_plain) return kAnything;
  const bool has_object = is_static || (inst.flags & ir::kOperandsChecked) != 0;
  // What is known of a value is known of a field of the app, and an instance shows that it links.
  const bool is_known =
      field.ignores_writes || (!stores && field.value.what != ValueFacts::Is::kUnknown);
  const bool links =
      is_known ? field.resolves || !is_static : (stores ? field.writable : field.resolves);
  const Effects effects{.may_throw = !links || field.is_static != is_static || !has_object,
                        .stores = stores && !field.ignores_writes};
  return is_static ? with_trigger(effects, inst, field.declaring_class, cx) : effects;
}

Effects of_call(const ir::Method& method, ir::InstId id, PassContext& cx) {
  const ir::Inst& inst = method[id];
  if (!is_plain_call(inst)) return kAnything;
  const CallFacts call = cx.facts->call_facts(inst.opcode, inst.callee());
  const bool checked = (inst.flags & ir::kOperandsChecked) != 0;
  const bool passes_check = checked && call.null_checked_argument >= 0;
  if (!passes_check && !call.no_side_effects) return kAnything;
  if (ir::is_device_workaround(method, id, cx.devices)) return kAnything;
  const bool has_receiver = ir::Method::has_receiver(inst);
  const Effects effects{.may_throw =
                            !passes_check && (!call.cannot_throw || (has_receiver && !checked))};
  return has_receiver ? effects : with_trigger(effects, inst, call.declaring_class, cx);
}

}  // namespace

Effects effects_of(const ir::Method& method, ir::InstId id, PassContext& cx) {
  const ir::Inst& inst = method[id];
  if (!inst.can_throw()) return {};
  const bool unchecked = (inst.flags & ir::kOperandsChecked) == 0;
  const auto may_not_resolve = [&] { return !cx.facts->class_facts(inst.type()).resolves; };
  switch (inst.op) {
    case Op::kConstRef:
      if (inst.opcode == ir::Opcode::kConstString) return {};
      return inst.opcode == ir::Opcode::kConstClass ? Effects{may_not_resolve()} : kAnything;
    case Op::kInstanceOf: return {may_not_resolve()};
    case Op::kNewArray: return {unchecked || may_not_resolve()};
    case Op::kArrayLength:
    case Op::kArrayGet: return {unchecked};
    case Op::kBinary: return {inst.arg_count == 1 ? inst.literal == 0 : unchecked};
    case Op::kCheckCast:
    case Op::kFilledNewArray: return {true};
    case Op::kArrayPut:
    case Op::kFillArrayData: return {.may_throw = true, .stores = true};
    case Op::kNewInstance: {
      const ClassFacts facts = cx.facts->class_facts(inst.type());
      return with_trigger({!facts.resolves || !facts.plainly_instantiable}, inst, inst.type(), cx);
    }
    case Op::kFieldGet:
    case Op::kFieldPut:
    case Op::kStaticGet:
    case Op::kStaticPut:
    case Op::kInitClass: return of_field_access(inst, cx);
    case Op::kInvoke: return of_call(method, id, cx);
    default: return kAnything;
  }
}

bool can_stand_for(ir::InstId value, ir::InstId old_value, PassContext& cx) {
  const uint16_t needed = cx.types.uses(old_value);
  if (needed == 0 || (cx.types.uses(value) & needed) != needed) return false;
  if (needed != ir::kAsReference) return true;
  const std::span<const dex::TypeId> old_classes = cx.types.classes(old_value);
  const std::span<const dex::TypeId> classes = cx.types.classes(value);
  if (old_classes.size() != 1 || classes.empty()) return false;
  // A sharper type can spoil a join of arrays, or be an element that filled-new-array mishandles.
  const bool must_be_equal =
      cx.method().symbols().component(old_classes[0]) || cx.method().may_have(Op::kFilledNewArray);
  return std::ranges::all_of(classes, [&](dex::TypeId type) {
    return type == old_classes[0] ||
           (!must_be_equal && cx.facts->is_subtype(type, old_classes[0]) == ir::Answer::kYes);
  });
}

ir::InstId end_of(const ir::Method& method, ir::BlockId block) {
  if (!method[block].catches.empty()) return method.thrower(block);
  const ir::InstId last = method[block].last;
  const ir::InstId before = method[last].previous;
  const bool is_test = method[last].op == Op::kIf && before &&
                       (method[before].op == Op::kCompare || method[before].op == Op::kInstanceOf);
  return is_test ? before : last;
}

}  // namespace dexmill::passes
