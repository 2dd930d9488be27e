// Runs a forward analysis over a method's instructions, without building blocks or SSA.
#pragma once

#include <algorithm>
#include <vector>

#include "formats/dex/program.h"
#include "ir/op.h"
#include "passes/facts/bytecode.h"

namespace dexmill::passes::values {

// How many registers an instruction writes, from its first operand on. A cast writes none.
uint32_t written_words(dex::Opcode opcode);

// Calls `visit(argument, register)` for each argument of a plain call that has the right number
// of words, counting the receiver, and a wide one once.
template <class Visit>
void for_each_argument(const dex::Instruction& call, std::string_view shorty, Visit visit) {
  uint32_t argument = 0;
  uint32_t word = 0;
  if (linking::without_range(call.opcode) != dex::Opcode::kInvokeStatic && call.reg_count > 0) {
    visit(argument++, linking::argument_register(call, word++));
  }
  for (const char type : shorty.substr(1)) {
    if (word >= call.reg_count) return;
    visit(argument++, linking::argument_register(call, word));
    word += linking::words_of(type);
  }
}

inline std::string_view shorty_of(const dex::Symbols& symbols, dex::MethodId method) {
  return symbols.text(symbols.proto(symbols.method(method).proto).shorty);
}

// The registers that a method's parameters take.
uint32_t parameter_words(const dex::Symbols& symbols, const dex::Method& method);

// The analysis keeps a state for each *join*: the entry, which is join 0, and every place that a
// branch or a handler leads to. It provides:
//   load(join)                makes that join's state the current one;
//   flow_to(join)             merges the current state into it, and says whether that changed it;
//   branch_to(branch, join)   likewise for a taken `if` or `goto`;
//   execute(instruction, pc)  applies an instruction that completes or falls through.
class CodeWalker {
 public:
  // False if control can leave the instructions.
  bool prepare(const dex::Code& code);
  size_t join_count() const { return starts_.size(); }

  // False if the code is invalid, or if the steps ran out. A merge counts as `merge_cost` steps.
  template <class Analysis>
  bool run(Analysis& analysis, int64_t steps, int64_t merge_cost);

 private:
  static constexpr uint32_t kInside = UINT32_MAX;  // No instruction starts here.
  static constexpr uint32_t kPlain = UINT32_MAX - 1;

  bool add_join(uint32_t pc);
  bool fits_frame(const dex::Instruction& instruction) const;
  std::span<const dex::Catch> catches_at(uint32_t pc) const;
  template <class Analysis>
  bool run_from(uint32_t pc, Analysis& analysis);
  void note(uint32_t join, bool changed) {
    steps_ -= merge_cost_;
    if (!changed) return;
    pending_[join] = 1;
    next_ = std::min(next_, join);
  }

  const dex::Code* code_ = nullptr;
  std::vector<uint32_t> join_at_;
  std::vector<uint32_t> starts_;
  std::vector<uint8_t> pending_;
  uint32_t next_ = 0;  // No earlier join is pending.
  int64_t steps_ = 0;
  int64_t merge_cost_ = 0;
};

template <class Analysis>
bool CodeWalker::run(Analysis& analysis, int64_t steps, int64_t merge_cost) {
  steps_ = steps;
  merge_cost_ = merge_cost;
  pending_.assign(starts_.size(), 0);
  pending_[0] = 1;
  for (next_ = 0; next_ < starts_.size();) {
    const uint32_t join = next_++;
    --steps_;
    if (pending_[join] == 0) continue;
    pending_[join] = 0;
    analysis.load(join);
    if (!run_from(starts_[join], analysis)) return false;
  }
  return true;
}

template <class Analysis>
bool CodeWalker::run_from(uint32_t pc, Analysis& analysis) {
  const auto flow = [&](uint32_t to) { note(join_at_[to], analysis.flow_to(join_at_[to])); };
  while (--steps_ >= 0) {
    const dex::Instruction instruction = decode(*code_, pc);
    const dex::OpcodeInfo& info = dex::info(instruction.opcode);
    if (!fits_frame(instruction)) return false;
    if ((info.flags & dex::kThrows) != 0 && !code_->tries.empty()) {
      for (const dex::Catch& handler : catches_at(pc)) flow(handler.address);
    }
    if ((info.flags & dex::kSwitches) != 0) {
      const dex::SwitchPayload cases(*code_, pc, instruction);
      for (uint32_t index = 0; index < cases.size(); ++index) flow(cases.target(index));
    } else if ((info.flags & dex::kBranches) != 0) {
      const uint32_t join = join_at_[instruction.target];
      note(join, analysis.branch_to(instruction, join));
    }
    analysis.execute(instruction, pc);
    if ((info.flags & dex::kStops) != 0) return true;
    pc += info.units;
    if (pc >= join_at_.size() || join_at_[pc] == kInside) return false;
    if (join_at_[pc] != kPlain) {
      flow(pc);
      return true;
    }
  }
  return false;
}

}  // namespace dexmill::passes::values
