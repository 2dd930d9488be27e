#include "tests/ir/runner/listing.h"

#include <fmt/format.h>

#include "formats/dex/instruction.h"
#include "formats/dex/lines.h"
#include "ir/op.h"

namespace dexmill::text_tests {
namespace {

std::string symbol(const dex::Instruction& inst, const dex::Symbols& symbols) {
  switch (dex::info(inst.opcode).ref) {
    case dex::RefKind::kString:
      return fmt::format(" \"{}\"", symbols.text(dex::StringId(inst.ref)));
    case dex::RefKind::kType: return fmt::format(" {}", symbols.descriptor(dex::TypeId(inst.ref)));
    case dex::RefKind::kProto: return ' ' + symbols.spell(dex::ProtoId(inst.ref));
    case dex::RefKind::kField: return ' ' + symbols.spell(dex::FieldId(inst.ref));
    case dex::RefKind::kMethod:
      return ' ' + symbols.spell(dex::MethodId(inst.ref)) +
             (inst.proto ? ' ' + symbols.spell(inst.proto) : "");
    case dex::RefKind::kNone: return {};
    default: return fmt::format(" #{}", inst.ref);
  }
}

std::string operands(const dex::Code& code, uint32_t pc, const dex::Instruction& inst) {
  std::string out;
  for (size_t index = 0; index < inst.reg_count; ++index) {
    out += fmt::format(" v{}",
                       ir::is_range_form(inst.opcode) ? inst.regs[0] + index : inst.regs.at(index));
  }
  const ir::Op op = ir::op_info(inst.opcode).op;
  if (op == ir::Op::kConst || (op == ir::Op::kBinary && inst.opcode >= dex::Opcode::kAddIntLit16)) {
    out += fmt::format(" #{}", inst.literal);
  } else if (op == ir::Op::kGoto || op == ir::Op::kIf) {
    out += fmt::format(" L{}", inst.target);
  } else if (op == ir::Op::kFillArrayData) {
    out += fmt::format(" {:04x}", fmt::join(dex::array_payload(code, inst), ","));
  } else if (op == ir::Op::kSwitch) {
    const dex::SwitchPayload cases(code, pc, inst);
    for (uint32_t index = 0; index < cases.size(); ++index) {
      out += fmt::format(" {}: L{}", cases.key(index), cases.target(index));
    }
  }
  return out;
}

}  // namespace

std::string listing(const dex::Code& code, const dex::Symbols& symbols) {
  std::vector<dex::LineEntry> lines;
  dex::decode_lines(code, lines);
  const auto line_at = [&](uint32_t pc) {
    std::string found = "@none";
    for (const dex::LineEntry& entry : lines) {
      if (entry.pc <= pc) found = fmt::format("@{}", entry.line);
    }
    return found;
  };
  std::string out =
      fmt::format("registers {} ins {} outs {} entry {}{}\n", code.registers, code.ins, code.outs,
                  line_at(0), code.debug_has_names ? " with names" : "");
  for (uint32_t pc = 0; pc < code.units.size(); pc += dex::length_at(code.units, pc)) {
    const dex::Instruction inst = dex::decode(code, pc);
    out += fmt::format("L{} {}{}{}", pc,
                       dex::is_payload(code.units[pc]) ? "payload" : dex::info(inst.opcode).name,
                       operands(code, pc, inst), symbol(inst, symbols));
    if (dex::can_throw(inst.opcode)) {
      out += ' ' + line_at(pc);
      for (const dex::Try& range : code.tries) {
        if (pc < range.start || pc >= range.end) continue;
        for (const dex::Catch& entry : range.catches) {
          out += fmt::format(" catch {} L{}", entry.type ? symbols.descriptor(entry.type) : "*",
                             entry.address);
        }
      }
    }
    out += '\n';
  }
  return out;
}

}  // namespace dexmill::text_tests
