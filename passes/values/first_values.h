// Whether anything can read a field before the code that is meant to set it has done so.
#pragma once

#include <span>
#include <vector>

#include "passes/values/flow_finder.h"

namespace dexmill::passes::values {

// What a field holds before any code writes it.
ValueFacts first_value(const dex::Field& field);

// These add the flows of the zeros and static values that can be seen.
void add_static_first_values(const ProgramFacts::Tables& tables, const Places& places,
                             Flows& flows);
// `half_constructed` is as in Flows.
void add_instance_first_values(const ProgramFacts::Tables& tables, const Exposure& exposure,
                               std::span<const dex::TypeId> half_constructed, Flows& flows);

// Reads a method in the order of its addresses, and knows at each instruction whether every path
// that goes on beyond it passes through it. The code before it is then all that can have run.
class Opening {
 public:
  explicit Opening(const dex::Code& code) : code_(code), tries_(code.tries) {}

  // Call it for each instruction in turn.
  bool is_unavoidable(const dex::Instruction& instruction, uint32_t pc) {
    for (; !tries_.empty() && tries_.front().start <= pc; tries_ = tries_.subspan(1)) {
      for (const dex::Catch& handler : tries_.front().catches) reach(handler.address);
    }
    const bool unavoidable = reached_ <= pc;
    const uint8_t flags = dex::info(instruction.opcode).flags;
    if ((flags & dex::kSwitches) != 0 || linking::is_return(instruction.opcode)) {
      reach(code_.units.size());
    } else if ((flags & dex::kBranches) != 0) {
      reach(instruction.target);
    }
    return unavoidable;
  }

 private:
  void reach(uint32_t pc) { reached_ = std::max(reached_, pc); }

  const dex::Code& code_;
  std::span<const dex::Try> tries_;
  uint32_t reached_ = 0;
};

}  // namespace dexmill::passes::values
