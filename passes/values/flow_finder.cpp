#include "passes/values/flow_finder.h"

#include <utility>

namespace dexmill::passes::values {
namespace {

using dex::Opcode;
using ir::Op;
using Is = Source::Is;

constexpr Source kNonZero{.non_zero = true};
constexpr size_t kMaxStoredRegisters = 1 << 20;

Source joined(Source left, Source right) {
  if (left.what == right.what && left.id == right.id) {
    return {left.id, left.what, left.non_zero && right.non_zero,
            left.or_non_zero || right.or_non_zero};
  }
  if (left.non_zero && right.non_zero) return kNonZero;
  if (left.non_zero) std::swap(left, right);
  if (left.what != Is::kPlace || !right.non_zero) return {};
  return {left.id, Is::kPlace, false, true};
}

}  // namespace

void FlowFinder::find(const PlannedMethod& method) {
  method_ = &method;
  const bool counts = tables_.hierarchy.declared(method.method->id) == method.method;
  row_ = counts ? places_.row_of(method.method->id) : kNoPlace;
  if (follow()) return;
  ++flows_.not_followed;
  assume_nothing();
}

bool FlowFinder::follow() {
  const dex::Code& code = *method_->method->code;
  const size_t frame = code.registers + 1;  // A wide value may start in the last register.
  if (code.ins != parameter_words(symbols_, *method_->method) || !walker_.prepare(code) ||
      walker_.join_count() * frame > kMaxStoredRegisters) {
    return false;
  }
  registers_.assign(frame, {});
  enter();
  if (at_joins_.size() < walker_.join_count() * frame)
    at_joins_.resize(walker_.join_count() * frame);
  reached_.assign(walker_.join_count(), 0);
  flow_to(0);
  return walker_.run(*this, max_steps_ * int64_t(code.units.size()), 1 + code.registers / 16);
}

void FlowFinder::assume_nothing() {
  pass({}, row_);
  flows_.half_constructed.push_back(method_->owner->type);
  for_each_reference(*method_->method->code, [&](Opcode opcode, uint32_t id) {
    const Op op = ir::op_info(opcode).op;
    if (op == Op::kNewInstance) flows_.half_constructed.emplace_back(id);
    if (op == Op::kFieldPut || op == Op::kStaticPut) pass({}, place_of(dex::FieldId(id)));
    if (!linking::is_plain_call(opcode)) return;
    const Opcode invoke = linking::without_range(opcode);
    const Place row = places_.row_of_call(invoke, dex::MethodId(id), *method_->owner);
    if (row == kNoPlace) return;
    const size_t length =
        shorty_of(symbols_, dex::MethodId(id)).size() + (invoke == Opcode::kInvokeStatic ? 0 : 1);
    for (uint32_t index = 1; index < length; ++index) pass({}, row + index);
  });
}

void FlowFinder::enter() {
  const dex::Method& method = *method_->method;
  uint32_t reg = method.code->registers - method.code->ins;
  Place place = row_;
  const auto next = [&] { return row_ == kNoPlace ? Source() : read(++place); };
  if ((method.flags & dex::kAccStatic) == 0) {
    Source& receiver = registers_[reg++] = next();
    if (receiver.what != Is::kPlace) receiver = {};
    if (symbols_.is_constructor(method.id)) receiver = {.what = Is::kSelf};
    receiver.non_zero = true;
  }
  for (const char type : shorty_of(symbols_, method.id).substr(1)) {
    registers_[reg] = next();
    reg += linking::words_of(type);
  }
}

void FlowFinder::load(uint32_t join) {
  std::copy_n(&at_joins_[join * registers_.size()], registers_.size(), registers_.begin());
  result_ = {};
}

bool FlowFinder::flow_to(uint32_t join) {
  Source* known = &at_joins_[join * registers_.size()];
  if (std::exchange(reached_[join], 1) == 0) {
    std::ranges::copy(registers_, known);
    return true;
  }
  bool changed = false;
  for (size_t reg = 0; reg < registers_.size(); ++reg) {
    if (known[reg] == registers_[reg]) continue;
    const Source both = joined(known[reg], registers_[reg]);
    changed |= std::exchange(known[reg], both) != both;
  }
  return changed;
}

bool FlowFinder::branch_to(const dex::Instruction& branch, uint32_t join) {
  if (branch.opcode != Opcode::kIfNez) return flow_to(join);
  bool& non_zero = registers_[branch.regs[0]].non_zero;
  const bool before = std::exchange(non_zero, true);
  const bool changed = flow_to(join);
  non_zero = before;
  return changed;
}

Source FlowFinder::read(Place place) const {
  if (place == kNoPlace) return {};
  const PlaceState& state = places_.states[place];
  if (state.is_settled && state.value.what == ValueFacts::Is::kUnknown) return {};
  return {place, Is::kPlace};
}

void FlowFinder::pass(Source source, Place to) {
  if (to == kNoPlace || places_.states[to].is_settled) return;
  ValueFacts value{source.non_zero ? ValueFacts::Is::kNonNull : ValueFacts::Is::kUnknown};
  switch (source.what) {
    case Is::kPlace: flows_.copies.push_back({to, source}); return;
    case Is::kNumber:
      if (source.id == 0 && source.non_zero) return;  // This path is never taken.
      value = {ValueFacts::Is::kNumber, int32_t(source.id)};
      break;
    case Is::kLongNumber:
      value = {ValueFacts::Is::kNumber, decode(*method_->method->code, source.id).literal};
      break;
    case Is::kString: value = {ValueFacts::Is::kString, source.id}; break;
    case Is::kInstance: value = {ValueFacts::Is::kInstance, source.id}; break;
    default: break;
  }
  flows_.fixed.push_back({to, value});
}

Place FlowFinder::place_of(dex::FieldId reference) const {
  const linking::FieldTarget& target = tables_.members.target(reference);
  return target.origin == linking::Origin::kApp ? Places::of(target.definition) : kNoPlace;
}

void FlowFinder::execute(const dex::Instruction& instruction, uint32_t pc) {
  const Source result = result_of(instruction, pc);
  const uint32_t words = written_words(instruction.opcode);
  if (words > 0) registers_[instruction.regs[0]] = result;
  if (words > 1) registers_[instruction.regs[0] + 1] = {};
}

Source FlowFinder::result_of(const dex::Instruction& instruction, uint32_t pc) {
  const auto operand = [&](size_t index) -> Source& { return registers_[instruction.regs[index]]; };
  switch (ir::op_info(instruction.opcode).op) {
    case Op::kRemoved: return result_;
    case Op::kMove: return operand(1);
    case Op::kConst:
      if (!std::in_range<int32_t>(instruction.literal)) return {pc, Is::kLongNumber, true};
      return {uint32_t(instruction.literal), Is::kNumber, instruction.literal != 0};
    case Op::kConstRef:
      if (dex::info(instruction.opcode).ref != dex::RefKind::kString) return kNonZero;
      return {instruction.ref, Is::kString, true};
    case Op::kNewInstance: return {instruction.ref, Is::kInstance, true};
    case Op::kException:
    case Op::kNewArray: return kNonZero;
    case Op::kFilledNewArray: result_ = kNonZero; break;
    case Op::kArrayLength:
    case Op::kArrayGet:
    case Op::kArrayPut: operand(1).non_zero = true; break;
    case Op::kFieldGet: operand(1).non_zero = true; [[fallthrough]];
    case Op::kStaticGet: return read(place_of(dex::FieldId(instruction.ref)));
    case Op::kFieldPut: operand(1).non_zero = true; [[fallthrough]];
    case Op::kStaticPut: pass(operand(0), place_of(dex::FieldId(instruction.ref))); break;
    case Op::kInvoke: call(instruction); break;
    case Op::kIf:
      if (instruction.opcode == Opcode::kIfEqz) operand(0).non_zero = true;
      break;
    case Op::kReturn:
      if (instruction.reg_count > 0) pass(operand(0), row_);
      break;
    default: break;
  }
  return {};
}

void FlowFinder::call(const dex::Instruction& instruction) {
  result_ = {};
  if (!linking::is_plain_call(instruction.opcode)) return;
  const Opcode invoke = linking::without_range(instruction.opcode);
  const dex::MethodId callee(instruction.ref);
  const Place row = places_.row_of_call(invoke, callee, *method_->owner);
  const linking::MethodTarget& target = tables_.members.target(callee);
  linking::Behaviour behaviour;
  if (target.definition && suits(invoke, target.flags) &&
      (!linking::is_virtual(target.flags) || (target.flags & dex::kAccFinal) != 0)) {
    behaviour = tables_.members.behaviour(target.definition);
  }
  const std::string_view shorty = shorty_of(symbols_, callee);
  if (row != kNoPlace) {
    for_each_argument(instruction, shorty, [&](uint32_t argument, uint32_t reg) {
      pass(registers_[reg], row + 1 + argument);
    });
  }
  if (behaviour.null_checked_argument >= 0) {
    for_each_argument(instruction, shorty, [&](uint32_t argument, uint32_t reg) {
      registers_[reg].non_zero |= int(argument) == behaviour.null_checked_argument;
    });
  }
  result_ = read(row);
  result_.non_zero = (behaviour.promises & linking::kReturnsNonNull) != 0;
  if (invoke == Opcode::kInvokeStatic || instruction.reg_count == 0) return;
  Source& receiver = registers_[instruction.regs[0]];
  receiver.non_zero = true;
  if (invoke == Opcode::kInvokeDirect && symbols_.is_constructor(callee)) {
    check_construction(receiver, symbols_.method(callee).owner);
  }
}

// The runtime accepts the constructor of any superclass, and R8 makes use of that.
void FlowFinder::check_construction(Source object, dex::TypeId constructed_as) {
  const dex::Class& owner = *method_->owner;
  if (object.what == Is::kInstance) {
    if (object.id != constructed_as.index) flows_.half_constructed.emplace_back(object.id);
  } else if (object.what != Is::kSelf ||
             (constructed_as != owner.type && constructed_as != owner.superclass)) {
    flows_.half_constructed.push_back(owner.type);
  }
}

}  // namespace dexmill::passes::values
