#include "ir/print.h"

#include <fmt/format.h>

namespace dexmill::ir {
namespace {

std::string quoted(std::string_view text) {
  std::string out = "\"";
  for (const char letter : text) {
    const bool plain = letter >= ' ' && letter <= '~' && letter != '"' && letter != '\\';
    out += plain ? std::string(1, letter) : fmt::format("\\{:02x}", uint8_t(letter));
  }
  return out + '"';
}

std::string_view mnemonic(const Inst& inst) {
  switch (inst.op) {
    case Op::kParam: return "param";
    case Op::kPhi: return "phi";
    case Op::kInitClass: return "init-class";
    case Op::kSwitch: return "switch";
    default: return dex::info(inst.opcode).name;
  }
}

std::string symbol(const Method& method, const Inst& inst) {
  const dex::Symbols& symbols = method.symbols();
  switch (dex::info(inst.opcode).ref) {
    case dex::RefKind::kString: return quoted(symbols.text(dex::StringId(inst.ref)));
    case dex::RefKind::kType: return std::string(symbols.descriptor(inst.type()));
    case dex::RefKind::kProto: return symbols.spell(dex::ProtoId(inst.ref));
    case dex::RefKind::kField: return symbols.spell(inst.field());
    case dex::RefKind::kMethod:
      if (inst.opcode != Opcode::kInvokePolymorphic) return symbols.spell(inst.callee());
      return symbols.spell(inst.callee()) + ' ' + symbols.spell(dex::ProtoId(inst.literal));
    case dex::RefKind::kMethodHandle:
    case dex::RefKind::kCallSite: return fmt::format("#{}", inst.ref);
    case dex::RefKind::kNone: break;
  }
  if (inst.op == Op::kParam) return fmt::format("#{}", inst.ref);
  if (inst.op == Op::kConst || (inst.op == Op::kBinary && inst.arg_count == 1)) {
    return fmt::format("#{}", inst.literal);
  }
  if (inst.op != Op::kFillArrayData) return {};
  return fmt::format("{:04x}", fmt::join(method.array_data[inst.ref], ","));
}

std::string targets(const Method& method, const Inst& inst) {
  const std::vector<Edge>& succs = method[inst.block].succs;
  if (inst.op == Op::kGoto) return fmt::format(" b{}", succs[0].target.index);
  if (inst.op != Op::kIf && inst.op != Op::kSwitch) return {};
  std::string out;
  for (const Edge& edge : std::span(succs).subspan(1)) {
    out += inst.op == Op::kIf ? " " : fmt::format(" {}:", edge.key);
    out += fmt::format("b{}", edge.target.index);
  }
  return out + fmt::format(" else b{}", succs[0].target.index);
}

}  // namespace

std::string print(const Method& method, InstId id) {
  const Inst& inst = method[id];
  std::string out = inst.kind == Kind::kVoid ? "" : fmt::format("v{} = ", id.index);
  out += mnemonic(inst);
  for (size_t index = 0; index < inst.arg_count; ++index) {
    out += inst.op == Op::kPhi ? fmt::format(" b{}:", method[inst.block].preds[index].index) : " ";
    out += fmt::format("v{}", method.arg(id, index).index);
  }
  if (const std::string text = symbol(method, inst); !text.empty()) out += ' ' + text;
  out += targets(method, inst);
  if (inst.can_throw() && inst.line != dex::kNoLine) out += fmt::format(" @{}", inst.line);
  return out;
}

std::string print(const Method& method) {
  std::string out = fmt::format("method {}{} {{\n", method.is_static() ? "static " : "",
                                method.symbols().spell(method.id()));
  for (size_t index = 0; index < method.block_limit(); ++index) {
    const BlockId block(index);
    if (!method[block].first) continue;
    out += fmt::format("b{}:\n", index);
    for (const InstId id : method.insts(block)) out += fmt::format("  {}\n", print(method, id));
    for (const CatchEdge& edge : method[block].catches) {
      out +=
          fmt::format("  catch {} b{}\n", edge.type ? method.symbols().descriptor(edge.type) : "*",
                      edge.target.index);
    }
  }
  return out + "}\n";
}

}  // namespace dexmill::ir
