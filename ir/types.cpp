#include "ir/types.h"

#include <algorithm>
#include <array>

namespace dexmill::ir {
namespace {

constexpr std::array<std::pair<dex::TypeId CoreTypes::*, std::string_view>, 7> kCoreTypes = {{
    {&CoreTypes::object, "Ljava/lang/Object;"},
    {&CoreTypes::object_array, "[Ljava/lang/Object;"},
    {&CoreTypes::string, "Ljava/lang/String;"},
    {&CoreTypes::class_type, "Ljava/lang/Class;"},
    {&CoreTypes::throwable, "Ljava/lang/Throwable;"},
    {&CoreTypes::method_handle, "Ljava/lang/invoke/MethodHandle;"},
    {&CoreTypes::method_type, "Ljava/lang/invoke/MethodType;"},
}};

constexpr uint16_t kEveryUse = 511;

uint16_t uses_of_constant(int64_t bits) {
  uint16_t uses = kAsInt | kAsFloat;
  if (bits == 0) uses |= kAsReference;
  if (bits == 0 || bits == 1) uses |= kAsBoolean;
  if (bits == int8_t(bits)) uses |= kAsByte;
  if (bits == int16_t(bits)) uses |= kAsShort;
  if (bits == uint16_t(bits)) uses |= kAsChar;
  return uses;
}

}  // namespace

void CoreTypes::intern(dex::Symbols& symbols) {
  for (const auto& [member, descriptor] : kCoreTypes) symbols.intern_type(descriptor);
}

CoreTypes::CoreTypes(const dex::Symbols& symbols) {
  for (const auto& [member, descriptor] : kCoreTypes) this->*member = symbols.find_type(descriptor);
}

Use demanded_use(char letter) {
  switch (letter) {
    case 'Z': return kAsBoolean;
    case 'B': return kAsByte;
    case 'C': return kAsChar;
    case 'S': return kAsShort;
    case 'I': return kAsInt;
    case 'F': return kAsFloat;
    case 'J': return kAsLong;
    case 'D': return kAsDouble;
    default: return kAsReference;
  }
}

uint16_t allowed_uses(char letter) {
  switch (letter) {
    case 'V': return 0;
    case 'Z': return kAsBoolean | kAsByte | kAsChar | kAsShort | kAsInt;
    case 'B': return kAsByte | kAsShort | kAsInt;
    case 'C': return kAsChar | kAsInt;
    case 'S': return kAsShort | kAsInt;
    default: return demanded_use(letter);
  }
}

std::span<const dex::TypeId> Types::classes(InstId value) const {
  if (value.index >= types_.size()) return {};
  const Type& type = types_[value];
  return {type.count > 1 ? &pool_[type.first.index] : &type.first, type.count};
}

void Types::infer() {
  const std::span<const BlockId> blocks = cfg_.order();
  if (version_ == method_.version()) return;
  version_ = method_.version();
  types_.assign(method_.inst_limit(), {.uses = kEveryUse});
  pool_.clear();
  // Uses only fall and classes only grow, so this ends, and counts tell whether anything changed.
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId block : blocks) {
      for (const InstId id : method_.insts(block)) {
        if (method_[id].kind == Kind::kVoid) continue;
        Type type = of_inst(id);
        type.uses &= types_[id].uses;
        changed |= type.uses != types_[id].uses || type.count != types_[id].count;
        types_[id] = type;
      }
    }
    changed &= cfg_.has_cycles();
  }
}

Types::Type Types::of_declared(dex::TypeId type) const {
  const uint16_t uses = allowed_uses(method_.symbols().letter(type));
  return {uses, uses == kAsReference ? 1U : 0U, type};
}

Types::Type Types::with_gathered(uint16_t uses, InstId id) {
  std::sort(gathered_.begin(), gathered_.end());
  gathered_.erase(std::unique(gathered_.begin(), gathered_.end()), gathered_.end());
  const auto count = uint32_t(gathered_.size());
  if (count == types_[id].count) return {uses, count, types_[id].first};
  if (count <= 1) return {uses, count, count == 1 ? gathered_[0] : dex::TypeId()};
  pool_.insert(pool_.end(), gathered_.begin(), gathered_.end());
  return {uses, count, dex::TypeId(pool_.size() - count)};
}

Types::Type Types::of_element(InstId id) {
  constexpr std::array<uint16_t, kAccesses> kOfNullArray = {
      kAsInt | kAsFloat,           kAsLong | kAsDouble, kAsReference,     31,
      kAsByte | kAsShort | kAsInt, kAsChar | kAsInt,    kAsShort | kAsInt};
  uint16_t uses = kOfNullArray[size_t(access_of(method_[id].opcode))];
  gathered_.clear();
  for (const dex::TypeId array : classes(method_.arg(id, 0))) {
    const dex::TypeId element = method_.symbols().component(array);
    if (!element) continue;
    const Type type = of_declared(element);
    uses &= type.uses;
    if (type.count == 1) gathered_.push_back(element);
  }
  return with_gathered(uses, id);
}

Types::Type Types::of_exception(BlockId handler) {
  gathered_.clear();
  for (const BlockId pred : method_[handler].preds) {
    for (const CatchEdge& edge : method_[pred].catches) {
      if (edge.target == handler) gathered_.push_back(edge.type ? edge.type : core_.throwable);
    }
  }
  return with_gathered(kAsReference, method_.first_after_phis(handler));
}

Types::Type Types::of_inst(InstId id) {
  const Inst& inst = method_[id];
  switch (inst.op) {
    case Op::kParam: return of_declared(method_.parameter_type(inst.ref));
    case Op::kPhi: {
      uint16_t common = kEveryUse;
      gathered_.clear();
      for (const InstId operand : method_.args(id)) {
        common &= types_[operand].uses;
        for (const dex::TypeId type : classes(operand)) gathered_.push_back(type);
      }
      return with_gathered(common, id);
    }
    case Op::kConst:
      return {inst.kind == Kind::kWide ? uint16_t(kAsLong | kAsDouble)
                                       : uses_of_constant(inst.literal)};
    case Op::kMove: return types_[method_.arg(id, 0)];
    case Op::kException: return of_exception(inst.block);
    case Op::kConstRef:
      switch (inst.opcode) {
        case Opcode::kConstString: return {kAsReference, 1, core_.string};
        case Opcode::kConstClass: return {kAsReference, 1, core_.class_type};
        case Opcode::kConstMethodHandle: return {kAsReference, 1, core_.method_handle};
        default: return {kAsReference, 1, core_.method_type};
      }
    case Op::kCheckCast:
    case Op::kNewInstance:
    case Op::kNewArray:
    case Op::kFilledNewArray: return of_declared(inst.type());
    case Op::kInstanceOf: return {allowed_uses('Z')};
    case Op::kArrayLength: return {kAsInt};
    case Op::kArrayGet: return of_element(id);
    case Op::kFieldGet:
    case Op::kStaticGet:
    case Op::kInitClass: return of_declared(method_.symbols().field(inst.field()).type);
    case Op::kInvoke: return of_declared(method_.call_proto(inst).result);
    case Op::kBinary:
      if (dex::in_range(inst.opcode, Opcode::kAndInt, Opcode::kXorInt)) {
        const uint16_t right =
            inst.arg_count == 2 ? uses(method_.arg(id, 1)) : uses_of_constant(inst.literal);
        if ((uses(method_.arg(id, 0)) & right & kAsBoolean) != 0) return {allowed_uses('Z')};
      }
      [[fallthrough]];
    default: return {allowed_uses(op_info(inst.opcode).result_type)};
  }
}

}  // namespace dexmill::ir
