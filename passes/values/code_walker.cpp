#include "passes/values/code_walker.h"

namespace dexmill::passes::values {

using dex::Opcode;

uint32_t written_words(Opcode opcode) {
  if (in_range(opcode, Opcode::kMoveResult, Opcode::kMoveException)) {
    return opcode == Opcode::kMoveResultWide ? 2 : 1;
  }
  const ir::OpInfo& info = ir::op_info(opcode);
  const bool writes = info.result != ir::Kind::kVoid && info.op != ir::Op::kInvoke &&
                      info.op != ir::Op::kFilledNewArray && info.op != ir::Op::kCheckCast;
  return writes ? ir::width(info.result) : 0;
}

uint32_t parameter_words(const dex::Symbols& symbols, const dex::Method& method) {
  uint32_t words = (method.flags & dex::kAccStatic) != 0 ? 0 : 1;
  for (const char type : shorty_of(symbols, method.id).substr(1)) words += linking::words_of(type);
  return words;
}

bool CodeWalker::add_join(uint32_t pc) {
  if (pc >= join_at_.size() || join_at_[pc] == kInside) return false;
  join_at_[pc] = 0;
  return true;
}

bool CodeWalker::prepare(const dex::Code& code) {
  code_ = &code;
  join_at_.assign(code.units.size(), kInside);
  starts_.assign(1, 0);
  size_t cases_left = code.units.size();  // Switches that share a payload could make this slow.
  for (uint32_t pc = 0; pc < code.units.size(); pc += dex::length_at(code.units, pc)) {
    if (!dex::is_payload(code.units[pc])) join_at_[pc] = kPlain;
    const uint8_t flags = dex::info(Opcode(code.units[pc])).flags;
    if ((flags & dex::kSwitches) != 0) {
      const dex::SwitchPayload cases(code, pc, decode(code, pc));
      if (cases.size() > cases_left) return false;
      cases_left -= cases.size();
      for (uint32_t index = 0; index < cases.size(); ++index)
        starts_.push_back(cases.target(index));
    } else if ((flags & dex::kBranches) != 0) {
      starts_.push_back(decode(code, pc).target);
    }
  }
  for (const dex::Try& range : code.tries) {
    for (const dex::Catch& handler : range.catches) starts_.push_back(handler.address);
  }
  if (!std::ranges::all_of(starts_, [&](uint32_t pc) { return add_join(pc); })) return false;
  std::ranges::sort(starts_);
  starts_.erase(std::unique(starts_.begin(), starts_.end()), starts_.end());
  for (uint32_t join = 0; join < starts_.size(); ++join) join_at_[starts_[join]] = join;
  return code.ins <= code.registers;
}

bool CodeWalker::fits_frame(const dex::Instruction& instruction) const {
  if (instruction.reg_count == 0) return true;
  if (ir::is_range_form(instruction.opcode)) {
    return instruction.regs[0] + instruction.reg_count <= code_->registers;
  }
  return instruction.reg_count <= instruction.regs.size() &&
         std::all_of(instruction.regs.begin(), instruction.regs.begin() + instruction.reg_count,
                     [&](uint16_t reg) { return reg < code_->registers; });
}

std::span<const dex::Catch> CodeWalker::catches_at(uint32_t pc) const {
  const auto range = std::ranges::upper_bound(code_->tries, pc, {}, &dex::Try::end);
  if (range == code_->tries.end() || range->start > pc) return {};
  return range->catches;
}

}  // namespace dexmill::passes::values
