// What each instruction reads, demands and gives.
#include <algorithm>

#include "passes/outlining/dataflow.h"

namespace dexmill::passes::outlining {

using dex::Opcode;
using dex::TypeId;
using ir::Kind;
using ir::Op;

void Dataflow::add_operand(uint32_t reg, TypeId demand, Kind kind) {
  operands_.push_back({.demand = demand, .reg = uint16_t(std::min(reg, 0xffffU)), .kind = kind});
}

void Dataflow::add_declared(uint32_t reg, TypeId type) {
  add_operand(reg, type, ir::kind_of(holdings_.letter(type)));
}

bool Dataflow::list_arguments(const Step& step) {
  const dex::Instruction& code = step.code;
  const bool is_range = ir::is_range_form(code.opcode);
  if (!is_range && code.reg_count > code.regs.size()) return false;
  const auto reg = [&](uint32_t word) { return is_range ? code.regs[0] + word : code.regs[word]; };
  const Opcode plain = ir::op_info(code.opcode).plain;
  uint32_t word = 0;
  if (!dex::in_range(plain, Opcode::kInvokeVirtual, Opcode::kInvokeInterface)) {
    const TypeId element =
        step.op == Op::kFilledNewArray ? cx_.symbols.component(TypeId(code.ref)) : TypeId();
    for (; word < code.reg_count; ++word) add_operand(reg(word), element);
    return true;
  }
  const auto pass = [&](TypeId type) {
    const uint32_t first = word;
    word += ir::width(ir::kind_of(holdings_.letter(type)));
    if (word > code.reg_count || reg(word - 1) - reg(first) != word - 1 - first) return false;
    add_declared(reg(first), type);
    return true;
  };
  const dex::MethodRef& callee = cx_.symbols.method(dex::MethodId(code.ref));
  return (plain == Opcode::kInvokeStatic || pass(callee.owner)) &&
         std::ranges::all_of(cx_.symbols.proto(callee.proto).parameters, pass) &&
         word == code.reg_count;
}

// The demands that depend on what is held are left to `evaluate`.
bool Dataflow::list_operands(const Step& step) {
  const auto& regs = step.code.regs;
  const Opcode opcode = step.code.opcode;
  const ir::OpInfo& info = ir::op_info(opcode);
  const auto add_primitive = [&](size_t slot, char letter) {
    add_declared(regs[slot], holdings_.primitive(letter));
  };
  const auto field = [&] { return cx_.symbols.field(dex::FieldId(step.code.ref)); };
  switch (step.op) {
    case Op::kMove: add_operand(regs[1], {}, step.result); break;
    case Op::kFillArrayData:
    case Op::kMonitorEnter:
    case Op::kMonitorExit:
    case Op::kSwitch:
    case Op::kThrow: add_operand(regs[0], {}); break;
    case Op::kCheckCast: add_operand(regs[0], cx_.core.object); break;
    case Op::kInstanceOf: add_operand(regs[1], cx_.core.object); break;
    case Op::kArrayLength: add_operand(regs[1], {}); break;
    case Op::kNewArray: add_primitive(1, 'I'); break;
    case Op::kArrayGet:
    case Op::kArrayPut:
      add_operand(regs[1], {});
      add_primitive(2, 'I');
      if (step.op == Op::kArrayPut) add_operand(regs[0], {}, ir::kind_of(ir::access_of(opcode)));
      break;
    case Op::kFieldGet: add_operand(regs[1], field().owner); break;
    case Op::kFieldPut: add_operand(regs[1], field().owner); [[fallthrough]];
    case Op::kStaticPut: add_declared(regs[0], field().type); break;
    case Op::kFilledNewArray:
    case Op::kInvoke: return list_arguments(step);
    case Op::kUnary: add_primitive(1, info.left_type); break;
    case Op::kCompare:
    case Op::kBinary: {
      const size_t left =
          dex::in_range(opcode, Opcode::kAddInt2addr, Opcode::kRemDouble2addr) ? 0 : 1;
      add_primitive(left, info.left_type);
      if (opcode < Opcode::kAddIntLit16) add_primitive(left + 1, info.right_type);
      break;
    }
    case Op::kIf:
      for (size_t slot = 0; slot < step.code.reg_count; ++slot) add_operand(regs[slot], {});
      break;
    case Op::kReturn:
      if (opcode != Opcode::kReturnVoid)
        add_operand(regs[0], {}, Kind(opcode - Opcode::kReturnVoid));
      break;
    default: break;
  }
  return true;
}

Held Dataflow::evaluate_array_access(const Step& step, std::span<Operand> operands) const {
  const TypeId array = operands[0].held.type;
  TypeId element = array ? cx_.symbols.component(array) : TypeId();
  operands[0].demand = element ? array : TypeId();
  const bool holds_references = element && ir::kind_of(holdings_.letter(element)) == Kind::kRef;
  if (holds_references && step.op != Op::kArrayGet) {
    operands[0].demand = cx_.core.object_array;
    element = cx_.core.object;
  }
  if (step.op == Op::kArrayLength) return {.uses = ir::kAsInt};
  if (step.op == Op::kArrayPut) operands[2].demand = element;
  if (element) return holdings_.of_type(element);
  return {.uses = step.result == Kind::kRef ? uint16_t(ir::kAsReference) : uint16_t{0}};
}

Held Dataflow::evaluate(const Step& step, std::span<Operand> operands) const {
  const dex::Instruction& code = step.code;
  const ir::OpInfo& info = ir::op_info(code.opcode);
  uint16_t common = UINT16_MAX;
  for (const Operand& operand : operands) common &= operand.held.uses;
  const auto demand_of_all = [&](TypeId type) {
    for (Operand& operand : operands) operand.demand = type;
  };
  switch (step.op) {
    case Op::kMove: return operands[0].held;
    case Op::kConst: return Holdings::of_number(code.literal, step.result);
    case Op::kConstRef:
      if (info.plain == Opcode::kConstClass) return holdings_.of_type(cx_.core.class_type);
      if (info.plain != Opcode::kConstString) return {.uses = ir::kAsReference};
      return {code.ref, cx_.core.string, ir::kAsReference, Literal::kString};
    case Op::kException: return {.uses = ir::kAsReference};
    case Op::kNewInstance:
      return {.type = TypeId(code.ref), .uses = ir::kAsReference, .is_bare = true};
    case Op::kCheckCast:
    case Op::kNewArray:
    case Op::kFilledNewArray: return holdings_.of_type(TypeId(code.ref));
    case Op::kInstanceOf: return {.uses = ir::allowed_uses('Z')};
    case Op::kArrayLength:
    case Op::kArrayGet:
    case Op::kArrayPut: return evaluate_array_access(step, operands);
    case Op::kFieldGet:
    case Op::kStaticGet: return holdings_.of_type(cx_.symbols.field(dex::FieldId(code.ref)).type);
    case Op::kInvoke:
      if (info.plain >= Opcode::kInvokePolymorphic) return {};
      return holdings_.of_type(
          cx_.symbols.proto(cx_.symbols.method(dex::MethodId(code.ref)).proto).result);
    case Op::kIf:
      common &= ir::kAsInt | ir::kAsReference;
      demand_of_all(common == ir::kAsInt
                        ? holdings_.primitive('I')
                        : (common == ir::kAsReference ? cx_.core.object : TypeId()));
      return {};
    case Op::kBinary:
      if (dex::in_range(info.plain, Opcode::kAndInt, Opcode::kXorInt)) {
        const bool is_boolean = (common & ir::kAsBoolean) != 0 && uint64_t(code.literal) <= 1;
        demand_of_all(holdings_.primitive(is_boolean ? 'Z' : 'I'));
        return holdings_.of_type(operands[0].demand);
      }
      [[fallthrough]];
    case Op::kCompare:
    case Op::kUnary: return {.uses = ir::allowed_uses(info.result_type)};
    default: return {};
  }
}

}  // namespace dexmill::passes::outlining
