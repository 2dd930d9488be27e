#include "formats/dex/code_copier.h"

namespace dexmill::dex {
namespace {

// The assembler makes payloads, and the nops that align them, anew.
bool is_payload_or_padding(std::span<const uint16_t> units, uint32_t pc) {
  return is_payload(units[pc]) ||
         (units[pc] == 0 && pc % 2 == 1 && pc + 1 < units.size() && is_payload(units[pc + 1]));
}

}  // namespace

Status CodeCopier::copy(const Code& code, const Edit& edit) {
  labels_.assign(code.units.size(), {});
  for (uint32_t pc = 0; pc < code.units.size(); pc += length_at(code.units, pc)) {
    if (!is_payload_or_padding(code.units, pc)) labels_[pc] = assembler_.make_label();
  }
  std::span<const Try> tries = code.tries;
  const Try* covering = nullptr;
  for (uint32_t pc = 0; pc < code.units.size(); pc += length_at(code.units, pc)) {
    if (!labels_[pc]) continue;
    assembler_.bind(labels_[pc]);
    while (!tries.empty() && tries.front().end <= pc) tries = tries.subspan(1);
    const Try* range = !tries.empty() && tries.front().start <= pc ? tries.data() : nullptr;
    if (std::exchange(covering, range) != range) TRY(set_handlers(range));
    Instruction instruction = decode(code, pc);
    if (edit(pc, instruction)) TRY(add(code, pc, instruction));
  }
  return {};
}

Result<Label> CodeCopier::label_at(uint32_t pc) const {
  if (pc < labels_.size() && labels_[pc]) return labels_[pc];
  return Error::bad_input("control goes to address {:#x}, where no instruction starts", pc);
}

Status CodeCopier::set_handlers(const Try* range) {
  handlers_.clear();
  for (const Catch& handler : range != nullptr ? range->catches : std::span<const Catch>()) {
    handlers_.push_back({handler.type, TRY(label_at(handler.address))});
  }
  assembler_.set_handlers(assembler_.make_handlers(handlers_));
  return {};
}

Status CodeCopier::add_switch(const Code& code, uint32_t pc, const Instruction& instruction) {
  const SwitchPayload payload(code, pc, instruction);
  cases_.clear();
  for (uint32_t at = 0; at < payload.size(); ++at) {
    if (at > 0 && payload.key(at) <= cases_.back().key) {
      return Error::bad_input("the keys of the switch at address {:#x} do not ascend", pc);
    }
    cases_.push_back({payload.key(at), TRY(label_at(payload.target(at)))});
  }
  assembler_.add_switch(instruction.regs[0], cases_);
  return {};
}

Status CodeCopier::add(const Code& code, uint32_t pc, const Instruction& instruction) {
  const uint8_t flags = info(instruction.opcode).flags;
  if ((flags & kSwitches) != 0) return add_switch(code, pc, instruction);
  if ((flags & kBranches) != 0) {
    assembler_.add_branch(instruction, TRY(label_at(instruction.target)));
  } else if (instruction.opcode == Opcode::kFillArrayData) {
    assembler_.add_fill_array_data(instruction.regs[0], array_payload(code, instruction));
  } else {
    assembler_.add(instruction);
  }
  return {};
}

}  // namespace dexmill::dex
