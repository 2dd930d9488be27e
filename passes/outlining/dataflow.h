// For each step of a listing: the registers that are live, what its operands hold, and the types
// that it demands of them.
#pragma once

#include "passes/outlining/holdings.h"
#include "passes/outlining/listing.h"
#include "passes/outlining/registers.h"

namespace dexmill::passes::outlining {

struct Operand {
  Held held;
  dex::TypeId demand;  // "None" if it is in doubt.
  uint16_t reg = 0;
  ir::Kind kind{};  // Only tells wide from narrow.
};

// Reusable: it keeps its memory.
class Dataflow {
 public:
  Dataflow(const Context& cx, const Listing& listing) : cx_(cx), listing_(listing), holdings_(cx) {}

  // False if the code is invalid or would take too long.
  bool analyze(const Caller& caller);

  const Holdings& holdings() const { return holdings_; }
  // It is reachable, and names only tracked registers.
  bool is_known(uint32_t step) const {
    return facts_[step].is_tracked && is_reached_[listing_.steps()[step].block] != 0;
  }
  // In the order of the IR's.
  std::span<const Operand> operands(uint32_t step) const {
    return {operands_.data() + facts_[step].first_operand, facts_[step].operand_count};
  }
  const Held& result(uint32_t step) const { return facts_[step].result; }
  Registers live_before(uint32_t step) const { return facts_[step].live; }
  Registers live_in_handlers(uint32_t covering) const;
  // Of a register that is live there.
  Held held_before(uint32_t step, uint32_t reg) const;

 private:
  struct StepFacts {
    Registers live = 0;
    Registers read = 0;
    Held result;
    uint32_t first_operand = 0;
    uint16_t operand_count = 0;
    bool is_tracked = true;
  };

  // operands.cpp
  bool list_operands(const Step& step);
  bool list_arguments(const Step& step);
  void add_operand(uint32_t reg, dex::TypeId demand, ir::Kind kind = ir::Kind::kNarrow);
  void add_declared(uint32_t reg, dex::TypeId type);
  Held evaluate(const Step& step, std::span<Operand> operands) const;
  Held evaluate_array_access(const Step& step, std::span<Operand> operands) const;

  // dataflow.cpp
  bool find_live_registers();
  bool find_held_values(const Caller& caller);
  void hold_parameters(const Caller& caller);
  void run(uint32_t block);
  void merge_into(uint32_t block);

  const Context& cx_;
  const Listing& listing_;
  Holdings holdings_;
  std::vector<StepFacts> facts_;
  std::vector<Operand> operands_;
  uint32_t row_ = 0;            // The tracked registers of the frame.
  std::vector<Held> at_entry_;  // A row for each block, valid for its live registers.
  std::array<Held, kTrackedRegisters> held_;
  std::vector<uint8_t> is_reached_;
  std::vector<uint8_t> is_stale_;
};

}  // namespace dexmill::passes::outlining
