#include "formats/dex/write/string_width.h"

#include "formats/dex/code_copier.h"

namespace dexmill::dex {
namespace {

// R8's items that make each address a line have an entry for every unit.
bool lines_are_addresses(const Code& code, std::span<const LineEntry> lines) {
  return lines.empty() || lines.size() == code.units.size();
}

}  // namespace

bool refits_without_loss(const Code& code) {
  if (code.debug_shared || code.debug_has_names) return false;
  std::vector<LineEntry> lines;
  return decode_lines(code, lines) && !lines_are_addresses(code, lines) && lines[0].pc == 0;
}

Result<Code> refit_strings(const Code& code, uint32_t parameter_count, const IdTables& tables,
                           Assembler& assembler, Buffer& debug) {
  std::vector<LineEntry> lines;
  decode_lines(code, lines);
  assembler.clear();
  TRY(CodeCopier(assembler).copy(code, [&](uint32_t pc, Instruction& instruction) {
    const uint32_t line = line_at(lines, pc);
    if (can_throw(instruction.opcode) || (line != kNoLine && !lines_are_addresses(code, lines))) {
      assembler.set_line(line != kNoLine ? line : pc);
    }
    if (info(instruction.opcode).ref == RefKind::kString) {
      const bool jumbo = tables.index(StringId(instruction.ref)) > UINT16_MAX;
      instruction.opcode = jumbo ? Opcode::kConstStringJumbo : Opcode::kConstString;
    }
    return true;
  }));
  Code refitted = TRY(assembler.finish(code.registers, code.ins));
  encode_lines(assembler.lines(), parameter_count, debug);
  refitted.debug = debug;
  return refitted;
}

}  // namespace dexmill::dex
