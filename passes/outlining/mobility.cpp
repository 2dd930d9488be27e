#include "passes/outlining/mobility.h"

namespace dexmill::passes::outlining {

using ir::Op;

Mobility::Mobility(const Context& cx)
    : cx_(cx),
      from_anywhere_(cx.facts, cx.api, cx.devices.min_sdk),
      from_package_(cx.facts, cx.api, cx.devices.min_sdk) {}

void Mobility::set_caller(const Caller& caller) {
  if (std::exchange(owner_, caller.owner) == caller.owner) return;
  types_.forget();
  methods_.forget();
  const linking::TypeNode& node = cx_.hierarchy().node(owner_->type);
  from_anywhere_.set_host({.module = node.module, .file = caller.file});
  from_package_.set_host({.module = node.module, .file = caller.file, .package = node.package});
}

template <class Ask>
Reach Mobility::reach_by(Ask ask) const {
  if (ask(from_anywhere_) == nullptr) return Reach::kAnywhere;
  return ask(from_package_) == nullptr ? Reach::kPackage : Reach::kNowhere;
}

Reach Mobility::of_type(dex::TypeId type) {
  return types_.recall(type.index, [&] {
    return reach_by([&](const Portability& host) { return host.of_type(type); });
  });
}

Reach Mobility::of_step(const Step& step) {
  const dex::Instruction& code = step.code;
  const auto ask = [&](const Portability& host) {
    return host.of_reference(owner_->type, code.opcode, code.ref);
  };
  switch (step.op) {
    case Op::kConst:
    case Op::kMove:
    case Op::kArrayLength:
    case Op::kArrayGet:
    case Op::kArrayPut:
    case Op::kUnary:
    case Op::kBinary:
    case Op::kGoto:
    case Op::kIf: return Reach::kAnywhere;
    case Op::kInvoke: {
      const dex::Opcode plain = ir::op_info(code.opcode).plain;
      if (plain == dex::Opcode::kInvokeSuper || plain >= dex::Opcode::kInvokePolymorphic) break;
      // It may be an outline of R8's, whose line only its direct caller can explain.
      const dex::MethodId callee =
          cx_.facts.tables().members.target(dex::MethodId(code.ref)).definition;
      if (cx_.pins.has(callee, kCodeKept)) break;
      return methods_.recall(code.ref, [&] { return reach_by(ask); });
    }
    case Op::kCheckCast:
    case Op::kInstanceOf:
    case Op::kNewInstance:
    case Op::kNewArray:
    case Op::kFilledNewArray: return of_type(dex::TypeId(code.ref));
    case Op::kConstRef:
    case Op::kFieldGet:
    case Op::kFieldPut:
    case Op::kStaticGet:
    case Op::kStaticPut: return reach_by(ask);
    default: break;
  }
  return Reach::kNowhere;
}

}  // namespace dexmill::passes::outlining
