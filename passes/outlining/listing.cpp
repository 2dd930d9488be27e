#include "passes/outlining/listing.h"

#include <algorithm>

namespace dexmill::passes::outlining {

using dex::Opcode;
using ir::Op;

bool Listing::read(const dex::Code& code) {
  code_ = &code;
  decode();
  if (steps_.empty() || !find_blocks()) return false;
  connect_blocks();
  return true;
}

bool Listing::same_handlers(uint32_t covering, uint32_t other) const {
  return covering == other ||
         (covering != kNone && other != kNone &&
          std::ranges::equal(code_->tries[covering].catches, code_->tries[other].catches));
}

void Listing::decode() {
  const std::span<const uint16_t> units = code_->units;
  const std::span<const dex::Try> tries = code_->tries;
  steps_.clear();
  step_at_.assign(units.size(), kNone);
  uint32_t next_try = 0;
  for (uint32_t pc = 0; pc < units.size();) {
    if (dex::is_payload(units[pc])) {
      pc += dex::length_at(units, pc);
      continue;
    }
    step_at_[pc] = steps_.size();
    Step& step = steps_.emplace_back(Step{dex::decode(*code_, pc), pc});
    const ir::OpInfo& info = ir::op_info(step.code.opcode);
    step.op = info.op;
    step.result = info.result;
    step.destination = step.code.regs[0];
    step.units = dex::info(step.code.opcode).units;
    while (next_try < tries.size() && tries[next_try].end <= pc) ++next_try;
    if (next_try < tries.size() && tries[next_try].start <= pc && dex::can_throw(info.plain)) {
      step.covering = next_try;
    }
    pc += step.units;
    if (step.op != Op::kInvoke && step.op != Op::kFilledNewArray) continue;
    const auto next = Opcode(pc < units.size() ? uint8_t(units[pc]) : 0);
    step.has_move_result = dex::in_range(next, Opcode::kMoveResult, Opcode::kMoveResultObject);
    step.result = step.has_move_result ? ir::Kind(next - Opcode::kMoveResult + 1) : ir::Kind::kVoid;
    if (!step.has_move_result) continue;
    step.destination = units[pc++] >> 8;
    ++step.units;
  }
}

// Gives addresses, so it is for steps whose `target` is still one.
template <class Visit>
void Listing::for_each_target(const Step& step, Visit visit) const {
  if (step.op == Op::kGoto || step.op == Op::kIf) visit(step.code.target);
  if (step.op != Op::kSwitch) return;
  const dex::SwitchPayload cases(*code_, step.pc, step.code);
  for (uint32_t index = 0; index < cases.size(); ++index) visit(cases.target(index));
}

bool Listing::find_blocks() {
  bool valid = true;
  // Till they are numbered, `block` tells which steps start one.
  const auto starts_block = [&](uint32_t pc) {
    valid &= step_at(pc) != kNone;
    if (valid) steps_[step_at(pc)].block = 1;
  };
  for (size_t index = 0; index < steps_.size(); ++index) {
    if (steps_[index].op < Op::kGoto) continue;
    for_each_target(steps_[index], starts_block);
    if (index + 1 < steps_.size()) steps_[index + 1].block = 1;
  }
  for (const dex::Try& range : code_->tries) {
    for (const dex::Catch& entry : range.catches) starts_block(entry.address);
  }
  blocks_.clear();
  for (uint32_t index = 0; index < steps_.size(); ++index) {
    if (index == 0 || steps_[index].block != 0) blocks_.push_back({index});
    steps_[index].block = blocks_.size() - 1;
    blocks_.back().end = index + 1;
  }
  return valid;
}

void Listing::connect_blocks() {
  successors_.clear();
  jumps_back_ = false;
  for (Run& block : blocks_) {
    const uint32_t source = block.end - 1;
    Step& last = steps_[source];
    block.first_successor = successors_.size();
    if ((dex::info(last.code.opcode).flags & dex::kStops) == 0 && block.end < steps_.size()) {
      successors_.push_back(last.block + 1);
    }
    for_each_target(last, [&](uint32_t pc) {
      const uint32_t target = steps_[step_at_[pc]].block;
      successors_.push_back(target);
      blocks_[target].first_source = std::min(blocks_[target].first_source, source);
      blocks_[target].last_source = source;
      jumps_back_ |= target <= last.block;
    });
    block.successor_end = successors_.size();
    if (last.op == Op::kGoto || last.op == Op::kIf) last.code.target = step_at_[last.code.target];
  }
  for (const dex::Try& range : code_->tries) {
    for (const dex::Catch& entry : range.catches) {
      Run& handler = blocks_[handler_block(entry)];
      handler.first_source = 0;
      handler.last_source = kNone;
      jumps_back_ |= entry.address < range.end;
    }
  }
}

}  // namespace dexmill::passes::outlining
