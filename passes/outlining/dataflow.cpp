// Liveness and held values, each to a fixed point.
#include "passes/outlining/dataflow.h"

#include <algorithm>

namespace dexmill::passes::outlining {
namespace {

// Real code settles in a few.
constexpr int kMaxRounds = 32;

}  // namespace

bool Dataflow::analyze(const Caller& caller) {
  const dex::Code& code = listing_.code();
  if (code.ins > code.registers) return false;
  holdings_.set_viewpoint(cx_.viewpoint(caller));
  row_ = std::min<uint32_t>(code.registers, kTrackedRegisters);
  facts_.clear();
  operands_.clear();
  for (const Step& step : listing_.steps()) {
    StepFacts& facts = facts_.emplace_back(StepFacts{.first_operand = uint32_t(operands_.size())});
    if (!list_operands(step)) return false;
    facts.operand_count = operands_.size() - facts.first_operand;
    uint32_t end = step.result == ir::Kind::kVoid ? 0 : step.destination + ir::width(step.result);
    for (const Operand& operand : std::span(operands_).subspan(facts.first_operand)) {
      facts.read |= registers_at(operand.reg, operand.kind);
      end = std::max(end, operand.reg + ir::width(operand.kind));
    }
    if (end > code.registers) return false;
    facts.is_tracked = end <= kTrackedRegisters;
  }
  return find_live_registers() && find_held_values(caller);
}

Registers Dataflow::live_in_handlers(uint32_t covering) const {
  Registers live = 0;
  if (covering == kNone) return live;
  for (const dex::Catch& entry : listing_.code().tries[covering].catches) {
    live |= facts_[listing_.blocks()[listing_.handler_block(entry)].first].live;
  }
  return live;
}

bool Dataflow::find_live_registers() {
  const std::span<const Run> blocks = listing_.blocks();
  for (int round = 0; round < kMaxRounds; ++round) {
    bool changed = false;
    for (auto block = blocks.rbegin(); block != blocks.rend(); ++block) {
      const Registers before = facts_[block->first].live;
      Registers live = 0;
      for (const uint32_t next : listing_.successors(*block)) {
        live |= facts_[blocks[next].first].live;
      }
      for (uint32_t index = block->end; index-- > block->first;) {
        const Step& step = listing_.steps()[index];
        if (step.result != ir::Kind::kVoid) live &= ~registers_at(step.destination, step.result);
        live |= facts_[index].read | live_in_handlers(step.covering);
        facts_[index].live = live;
      }
      changed |= live != before && block->last_source >= block->first;
    }
    if (!changed || !listing_.jumps_back()) return true;
  }
  return false;
}

void Dataflow::hold_parameters(const Caller& caller) {
  std::fill_n(held_.begin(), row_, Held());
  uint32_t reg = listing_.code().registers - listing_.code().ins;
  const auto hold = [&](dex::TypeId type, bool is_bare) {
    if (reg < row_) {
      held_[reg] = holdings_.of_type(type);
      held_[reg].is_bare = is_bare;
    }
    reg += ir::width(ir::kind_of(holdings_.letter(type)));
  };
  const dex::MethodRef& name = cx_.symbols.method(caller.method->id);
  if ((caller.method->flags & dex::kAccStatic) == 0) hold(name.owner, name.name == cx_.init);
  for (const dex::TypeId type : cx_.symbols.proto(name.proto).parameters) hold(type, false);
}

bool Dataflow::find_held_values(const Caller& caller) {
  const size_t blocks = listing_.blocks().size();
  if (at_entry_.size() < blocks * row_) at_entry_.resize(blocks * row_);
  is_reached_.assign(blocks, 0);
  is_stale_.assign(blocks, 0);
  hold_parameters(caller);
  merge_into(0);
  for (int round = 0; round < kMaxRounds; ++round) {
    bool ran = false;
    for (uint32_t block = 0; block < blocks; ++block) {
      if (std::exchange(is_stale_[block], 0) == 0) continue;
      run(block);
      ran = true;
    }
    if (!ran) return true;
  }
  return false;
}

void Dataflow::merge_into(uint32_t block) {
  Held* const row = at_entry_.data() + size_t{block} * row_;
  const bool is_first = std::exchange(is_reached_[block], 1) == 0;
  bool changed = is_first;
  for_each_register(facts_[listing_.blocks()[block].first].live, [&](uint32_t reg) {
    if (is_first) {
      row[reg] = held_[reg];
    } else if (row[reg] != held_[reg]) {
      const Held joined = holdings_.join(row[reg], held_[reg]);
      changed |= std::exchange(row[reg], joined) != joined;
    }
  });
  if (changed) is_stale_[block] = 1;
}

void Dataflow::run(uint32_t block) {
  const Run& run = listing_.blocks()[block];
  const Held* const row = at_entry_.data() + size_t{block} * row_;
  for_each_register(facts_[run.first].live, [&](uint32_t reg) { held_[reg] = row[reg]; });
  for (uint32_t index = run.first; index < run.end; ++index) {
    const Step& step = listing_.steps()[index];
    StepFacts& facts = facts_[index];
    const std::span<Operand> used(operands_.data() + facts.first_operand, facts.operand_count);
    for (Operand& operand : used) operand.held = operand.reg < row_ ? held_[operand.reg] : Held();
    if (step.covering != kNone) {
      for (const dex::Catch& entry : listing_.code().tries[step.covering].catches) {
        merge_into(listing_.handler_block(entry));
      }
    }
    facts.result = evaluate(step, used);
    if (step.op == ir::Op::kInvoke && !used.empty() && used[0].held.is_bare) {
      for_each_register(facts.live, [&](uint32_t reg) {
        if (held_[reg].type == used[0].held.type) held_[reg].is_bare = false;
      });
    }
    if (step.result == ir::Kind::kVoid) continue;
    if (step.destination < row_) held_[step.destination] = facts.result;
    if (step.result == ir::Kind::kWide && step.destination + 1U < row_) {
      held_[step.destination + 1] = {};
    }
  }
  for (const uint32_t next : listing_.successors(run)) merge_into(next);
}

Held Dataflow::held_before(uint32_t step, uint32_t reg) const {
  const uint32_t block = listing_.steps()[step].block;
  while (step-- > listing_.blocks()[block].first) {
    const Step& earlier = listing_.steps()[step];
    if (earlier.result != ir::Kind::kVoid && earlier.destination == reg) return result(step);
  }
  return at_entry_[size_t{block} * row_ + reg];
}

}  // namespace dexmill::passes::outlining
