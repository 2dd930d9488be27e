#include "formats/dex/write/string_width.h"

#include <algorithm>

namespace dexmill::dex {
namespace {

// R8's items that make each address a line have an entry for every unit.
bool lines_are_addresses(const Code& code, std::span<const LineEntry> lines) {
  return lines.empty() || lines.size() == code.units.size();
}

// The assembler makes payloads, and the nops that align them, anew.
bool is_payload_or_padding(std::span<const uint16_t> units, uint32_t pc) {
  return is_payload(units[pc]) ||
         (units[pc] == 0 && pc % 2 == 1 && pc + 1 < units.size() && is_payload(units[pc + 1]));
}

class Refitter {
 public:
  Refitter(const Code& code, const IdTables& tables, Assembler& assembler)
      : code_(code), tables_(tables), assembler_(assembler), labels_(code.units.size()) {
    assembler_.clear();
    for (uint32_t pc = 0; pc < code.units.size(); pc += length_at(code.units, pc)) {
      if (!is_payload_or_padding(code.units, pc)) labels_[pc] = assembler_.make_label();
    }
    decode_lines(code, lines_);
  }

  Status add_instructions() {
    const Try* covering = nullptr;
    for (uint32_t pc = 0; pc < labels_.size(); ++pc) {
      if (!labels_[pc]) continue;
      const Instruction instruction = decode(code_, pc);
      assembler_.bind(labels_[pc]);
      set_line(pc, instruction.opcode);
      if (const Try* range = try_at(pc); range != covering) {
        covering = range;
        TRY(set_handlers(range));
      }
      TRY(add(pc, instruction));
    }
    return {};
  }

 private:
  Result<Label> label_at(uint32_t pc) const {
    if (pc < labels_.size() && labels_[pc]) return labels_[pc];
    return Error::bad_input("control goes to address {:#x}, where no instruction starts", pc);
  }

  const Try* try_at(uint32_t pc) const {
    const auto range = std::ranges::upper_bound(code_.tries, pc, {}, &Try::end);
    return range != code_.tries.end() && range->start <= pc ? &*range : nullptr;
  }

  void set_line(uint32_t pc, Opcode opcode) {
    const auto next = std::ranges::upper_bound(lines_, pc, {}, &LineEntry::pc);
    const bool has_line = next != lines_.begin();
    if (can_throw(opcode) || (has_line && !lines_are_addresses(code_, lines_))) {
      assembler_.set_line(has_line ? next[-1].line : pc);
    }
  }

  Status set_handlers(const Try* range) {
    std::vector<Handler> handlers;
    for (const Catch& handler : range != nullptr ? range->catches : std::span<const Catch>()) {
      handlers.push_back({handler.type, TRY(label_at(handler.address))});
    }
    assembler_.set_handlers(assembler_.make_handlers(handlers));
    return {};
  }

  Status add_switch(uint32_t pc, const Instruction& instruction) {
    const SwitchPayload payload(code_, pc, instruction);
    std::vector<SwitchCase> cases;
    for (uint32_t at = 0; at < payload.size(); ++at) {
      if (at > 0 && payload.key(at) <= cases.back().key) {
        return Error::bad_input("the keys of the switch at address {:#x} do not ascend", pc);
      }
      cases.push_back({payload.key(at), TRY(label_at(payload.target(at)))});
    }
    assembler_.add_switch(instruction.regs[0], cases);
    return {};
  }

  Status add(uint32_t pc, Instruction instruction) {
    const OpcodeInfo& op = info(instruction.opcode);
    if (op.flags & kSwitches) return add_switch(pc, instruction);
    if (op.flags & kBranches) {
      assembler_.add_branch(instruction, TRY(label_at(instruction.target)));
    } else if (instruction.opcode == Opcode::kFillArrayData) {
      assembler_.add_fill_array_data(instruction.regs[0], array_payload(code_, instruction));
    } else {
      if (op.ref == RefKind::kString) {
        const bool jumbo = tables_.index(StringId(instruction.ref)) > UINT16_MAX;
        instruction.opcode = jumbo ? Opcode::kConstStringJumbo : Opcode::kConstString;
      }
      assembler_.add(instruction);
    }
    return {};
  }

  const Code& code_;
  const IdTables& tables_;
  Assembler& assembler_;
  std::vector<Label> labels_;  // By address.
  std::vector<LineEntry> lines_;
};

}  // namespace

bool refits_without_loss(const Code& code) {
  if (code.debug_shared || code.debug_has_names) return false;
  std::vector<LineEntry> lines;
  return decode_lines(code, lines) && !lines_are_addresses(code, lines) && lines[0].pc == 0;
}

Result<Code> refit_strings(const Code& code, uint32_t parameter_count, const IdTables& tables,
                           Assembler& assembler, Buffer& debug) {
  TRY(Refitter(code, tables, assembler).add_instructions());
  Code refitted = TRY(assembler.finish(code.registers, code.ins));
  encode_lines(assembler.lines(), parameter_count, debug);
  refitted.debug = debug;
  return refitted;
}

}  // namespace dexmill::dex
