// The verifier's rules for single instructions.
#include <algorithm>

#include "ir/verify.h"

namespace dexmill::ir {
namespace {

constexpr const char* kReliesOnTest = "it may rely on instance-of for a type";

}  // namespace

Verdict Verifier::verify(TypeOracle& oracle, bool final_registers) {
  oracle_ = &oracle;
  final_registers_ = final_registers;
  calls_constructor_ = false;
  assumptions_.clear();
  types_.infer();
  try {
    find_tests();
    for (const BlockId block : cfg_.order()) {
      for (const InstId id : method_.insts(block)) check_types(current_ = id);
    }
    check_construction();
    check_locks();
  } catch (const InvalidCode& invalid) {
    return {Verdict::Is::kInvalid, invalid.reason, current_};
  } catch (const Fragile& fragile) {
    return {Verdict::Is::kFragile, fragile.reason, current_};
  }
  std::sort(assumptions_.begin(), assumptions_.end());
  assumptions_.erase(std::unique(assumptions_.begin(), assumptions_.end()), assumptions_.end());
  return {};
}

bool Verifier::assumes_only(std::span<const Assumption> all_made,
                            std::span<const Assumption> allowed, TypeOracle& oracle) const {
  return std::ranges::all_of(all_made, [&](const Assumption& made) {
    if (std::ranges::binary_search(allowed, made)) return true;
    // What holds of a type holds of its subtypes.
    return std::ranges::any_of(allowed, [&](const Assumption& wider) {
      if (wider.what != made.what || wider.to != made.to) return false;
      if (made.what == Assumption::Is::kNarrowed) return (made.from & wider.from) == wider.from;
      return dex::TypeId(wider.from) == core_.object ||
             oracle.is_subtype(dex::TypeId(made.from), dex::TypeId(wider.from)) == Answer::kYes;
    });
  });
}

void Verifier::find_tests() {
  tests_.clear();
  if (final_registers_ || !method_.may_have(Op::kInstanceOf)) return;
  for (const BlockId block : cfg_.order()) {
    const InstId test = method_[method_[block].last].previous;
    if (test && method_[test].op == Op::kInstanceOf) tests_.push_back(test);
  }
  origins_.compute(method_, cfg_.order(), Through::kMoves);
  visited_.assign(method_.inst_limit(), 0);
}

// On the branch where an instance-of has just succeeded, ART takes its class as the operand's type.
// We do not model that, so an unproven demand there may be relying on it. `demanded` is "none"
// for a demand that the plain type certainly fails.
bool Verifier::may_rely_on_test(InstId value, dex::TypeId demanded) {
  if (tests_.empty()) return false;
  // All that the value can have come from.
  worklist_.assign(1, origins_[value]);
  visited_[worklist_[0]] = 1;
  for (size_t next = 0; next < worklist_.size(); ++next) {
    const Op op = method_[worklist_[next]].op;
    if (op != Op::kPhi && op != Op::kArrayGet) continue;
    for (const InstId operand : method_.args(worklist_[next])) {
      const InstId origin = origins_[operand];
      if (std::exchange(visited_[origin], 1) == 0) worklist_.push_back(origin);
    }
  }
  const bool relies = std::ranges::any_of(tests_, [&](InstId test) {
    const InstId tested = origins_[method_.arg(test, 0)];
    if (visited_[tested] == 0 || oracle_->is_interface(method_[test].type()) == Answer::kYes) {
      return false;
    }
    return !demanded || tested != worklist_[0] || !is_reached_untested(tested);
  });
  for (const InstId seen : worklist_) visited_[seen] = 0;
  return relies;
}

// Whether some path leads from a value's definition to the current instruction without passing an
// instance-of of it that succeeds. Then the verifier sees its plain type there.
bool Verifier::is_reached_untested(InstId value) {
  const auto succeeds_on = [&](BlockId from, BlockId to) {
    const InstId branch = method_[from].last;
    if (method_[branch].op != Op::kIf) return false;
    const InstId test = method_.arg(branch, 0);
    if (method_[test].op != Op::kInstanceOf || origins_[method_.arg(test, 0)] != value)
      return false;
    return method_[from].succs[method_[branch].opcode == Opcode::kIfNe ? 1 : 0].target == to;
  };
  reached_.assign(method_.block_limit(), 0);
  blocks_left_.assign(1, method_[current_].block);
  while (!blocks_left_.empty()) {
    const BlockId block = blocks_left_.back();
    blocks_left_.pop_back();
    if (block == method_[value].block) return true;
    for (const BlockId pred : method_[block].preds) {
      if (succeeds_on(pred, block) || std::exchange(reached_[pred], 1) != 0) continue;
      blocks_left_.push_back(pred);
    }
  }
  return false;
}

void Verifier::reject_class_of(InstId value, const char* reason) {
  if (may_rely_on_test(value, {})) throw Fragile{kReliesOnTest};
  throw InvalidCode{reason};
}

void Verifier::demand(InstId value, Use use) {
  if (types_.usable_as(value, use)) return;
  if (use >= kAsInt || !types_.usable_as(value, kAsInt)) {
    throw InvalidCode{"an operand is of the wrong type"};
  }
  assumptions_.push_back({Assumption::Is::kNarrowed, types_.uses(value), use});
}

void Verifier::demand(InstId value, char letter) { demand(value, demanded_use(letter)); }

// Arrays join by their elements' superclass, so a common interface is lost or kept by the order in
// which the verifier happens to meet them.
bool Verifier::is_stable_array_join(std::span<const dex::TypeId> classes, dex::TypeId target) {
  dex::TypeId element = method_.symbols().component(target);
  if (classes.size() < 2 || !element) return true;
  while (const dex::TypeId inner = method_.symbols().component(element)) element = inner;
  return element == core_.object || oracle_->is_interface(element) == Answer::kNo;
}

void Verifier::demand(InstId value, dex::TypeId type) {
  const char letter = method_.symbols().letter(type);
  demand(value, letter);
  if (kind_of(letter) != Kind::kRef || type == core_.object) return;
  const std::span<const dex::TypeId> classes = types_.classes(value);
  if (!is_stable_array_join(classes, type)) throw Fragile{"it joins arrays of an interface"};
  for (const dex::TypeId source : classes) {
    if (source == type) continue;
    const Answer answer = oracle_->is_subtype(source, type);
    if (answer == Answer::kYes) continue;
    const Answer is_interface = letter == '[' ? Answer::kNo : oracle_->is_interface(type);
    // Interfaces are not enforced, though Dalvik does not take an array for one.
    const bool is_array = bool(method_.symbols().component(source));
    if (is_interface == Answer::kYes && !is_array) continue;
    if (answer == Answer::kNo && is_interface == Answer::kNo) {
      reject_class_of(value, "an operand is of the wrong class");
    }
    if (may_rely_on_test(value, type)) throw Fragile{kReliesOnTest};
    assumptions_.push_back({Assumption::Is::kAssignable, source.index, type.index});
  }
}

// Gives the first letter of the element type, `L` for any reference, or 0 for null.
char Verifier::demand_array(InstId value) {
  demand(value, kAsReference);
  char common = 0;
  for (const dex::TypeId type : types_.classes(value)) {
    const std::string_view descriptor = method_.symbols().descriptor(type);
    if (descriptor[0] != '[') reject_class_of(value, "an operand is not an array");
    const char letter = descriptor[1] == '[' ? 'L' : descriptor[1];
    if (common != 0 && common != letter) reject_class_of(value, "an operand is not one array type");
    common = letter;
  }
  return common;
}

void Verifier::check_array_access(InstId id) {
  const std::span<const InstId> args = method_.args(id);
  const Access access = access_of(method_[id].opcode);
  const char element = demand_array(args[0]);
  demand(args[1], kAsInt);
  if (element != 0 && access_of(element) != access) {
    throw InvalidCode{"the opcode does not suit the array's elements"};
  }
  if (method_[id].op == Op::kArrayGet) return;
  if (element != 0) return demand(args[2], element);
  // Into a null array, ART takes only what is exactly of the opcode's type.
  constexpr std::array<uint16_t, kAccesses> kOfAccess = {
      kAsInt | kAsFloat, kAsLong | kAsDouble, kAsReference, kAsBoolean, kAsByte, kAsChar, kAsShort};
  if ((types_.uses(args[2]) & kOfAccess[size_t(access)]) == 0) {
    throw InvalidCode{"an operand is of the wrong type"};
  }
}

void Verifier::check_field_access(InstId id) {
  const Inst& inst = method_[id];
  const dex::FieldRef& field = method_.symbols().field(inst.field());
  if (access_of(method_.symbols().letter(field.type)) != access_of(inst.opcode)) {
    throw InvalidCode{"the opcode does not suit the field's type"};
  }
  const std::span<const InstId> args = method_.args(id);
  if (inst.op == Op::kFieldGet || inst.op == Op::kFieldPut) demand(args.front(), field.owner);
  if (inst.kind == Kind::kVoid) demand(args.back(), field.type);
}

void Verifier::check_call(InstId id) {
  const Inst& inst = method_[id];
  std::span<const InstId> args = method_.args(id);
  const std::span<const dex::TypeId> parameters = method_.call_proto(inst).parameters;
  if (args.size() != parameters.size() + (Method::has_receiver(inst) ? 1 : 0)) {
    throw InvalidCode{"the arguments do not match the signature"};
  }
  if (inst.opcode != Opcode::kInvokeCustom) {
    const dex::MethodRef& callee = method_.symbols().method(inst.callee());
    if (method_.symbols().text(callee.name).starts_with('<')) {
      if (!method_.calls_constructor(id)) throw InvalidCode{"it calls an initializer as a method"};
      calls_constructor_ = true;
    }
    if (Method::has_receiver(inst)) {
      demand(args[0], inst.opcode == Opcode::kInvokeInterface ? core_.object : callee.owner);
      args = args.subspan(1);
    }
  }
  for (size_t index = 0; index < args.size(); ++index) demand(args[index], parameters[index]);
}

void Verifier::check_new_array(InstId id) {
  const dex::TypeId element = method_.symbols().component(method_[id].type());
  if (!element) throw InvalidCode{"it makes an array of a type that is none"};
  if (method_[id].op == Op::kNewArray) return demand(method_.arg(id, 0), kAsInt);
  for (const InstId value : method_.args(id)) {
    demand(value, element);
    for (const dex::TypeId type : types_.classes(value)) {
      if (type == element || element == core_.object) continue;
      assumptions_.push_back({Assumption::Is::kSubtypeElement, type.index, element.index});
    }
  }
}

void Verifier::check_branch(InstId id) {
  uint16_t common =
      condition_of(method_[id].opcode) <= Condition::kNe ? kAsInt | kAsReference : uint16_t{kAsInt};
  for (const InstId value : method_.args(id)) common &= types_.uses(value);
  if (common == 0) throw InvalidCode{"it compares values that cannot be compared"};
}

void Verifier::check_return(InstId id) {
  const dex::TypeId result = method_.proto().result;
  const Kind kind = kind_of(method_.symbols().letter(result));
  if (method_[id].opcode != Opcode::kReturnVoid + int(kind)) {
    throw InvalidCode{"the return does not suit the signature"};
  }
  if (kind != Kind::kVoid) demand(method_.arg(id, 0), result);
}

void Verifier::check_types(InstId id) {
  const Inst& inst = method_[id];
  const auto demand_reference_type = [&] {
    if (kind_of(method_.symbols().letter(inst.type())) != Kind::kRef) {
      throw InvalidCode{"it names a primitive type"};
    }
  };
  switch (inst.op) {
    case Op::kPhi:
      if (types_.uses(id) == 0) throw Fragile{"a register holds values of conflicting types"};
      break;
    case Op::kMove:
      if (inst.kind == Kind::kRef) {
        demand(method_.arg(id, 0), kAsReference);
      } else if (types_.uses(method_.arg(id, 0)) == kAsReference) {
        throw InvalidCode{"it moves a reference as a number"};
      }
      break;
    case Op::kException:
      for (const dex::TypeId type : types_.classes(id)) {
        if (oracle_->is_subtype(type, core_.throwable) == Answer::kNo) {
          throw InvalidCode{"it catches what cannot be thrown"};
        }
      }
      break;
    case Op::kInstanceOf:
      if (final_registers_ && types_.is_null(method_.arg(id, 0))) {
        throw Fragile{"instance-of would give null a type"};
      }
      [[fallthrough]];
    case Op::kCheckCast: demand_reference_type(); [[fallthrough]];
    case Op::kMonitorEnter:
    case Op::kMonitorExit: demand(method_.arg(id, 0), kAsReference); break;
    case Op::kNewInstance:
      if (method_.symbols().letter(inst.type()) != 'L') {
        throw InvalidCode{"it makes an instance of a type that is no class"};
      }
      break;
    case Op::kArrayLength: demand_array(method_.arg(id, 0)); break;
    case Op::kFillArrayData: {
      constexpr std::array<uint16_t, kAccesses> kBytes = {4, 8, 0, 1, 1, 2, 2};
      const char element = demand_array(method_.arg(id, 0));
      if (element != 0 && kBytes[size_t(access_of(element))] != method_.array_data[inst.ref][1]) {
        throw InvalidCode{"the data does not suit the array's elements"};
      }
      break;
    }
    case Op::kNewArray:
    case Op::kFilledNewArray: return check_new_array(id);
    case Op::kArrayGet:
    case Op::kArrayPut: return check_array_access(id);
    case Op::kFieldGet:
    case Op::kFieldPut:
    case Op::kStaticGet:
    case Op::kStaticPut:
    case Op::kInitClass: return check_field_access(id);
    case Op::kInvoke: return check_call(id);
    case Op::kCompare:
    case Op::kUnary:
    case Op::kBinary:
      demand(method_.arg(id, 0), op_info(inst.opcode).left_type);
      if (inst.arg_count == 2) demand(method_.arg(id, 1), op_info(inst.opcode).right_type);
      break;
    case Op::kIf: return check_branch(id);
    case Op::kSwitch: return demand(method_.arg(id, 0), kAsInt);
    case Op::kReturn: return check_return(id);
    case Op::kThrow: return demand(method_.arg(id, 0), core_.throwable);
    default: break;
  }
}

}  // namespace dexmill::ir
