// A method's final code as an array of steps in blocks. Unlike SSA it keeps registers and order,
// which decide what a call costs.
#pragma once

#include <span>
#include <vector>

#include "formats/dex/instruction.h"
#include "ir/op.h"

namespace dexmill::passes::outlining {

inline constexpr uint32_t kNone = UINT32_MAX;

// An instruction, with its move-result.
struct Step {
  dex::Instruction code;  // A branch's `target` is a step.
  uint32_t pc = 0;
  uint32_t block = 0;
  uint32_t covering = kNone;  // Among the code's tries, if it can throw and is in one.
  uint16_t destination = 0;
  ir::Op op{};
  ir::Kind result{};  // What it writes to `destination`.
  uint8_t units = 0;
  bool has_move_result = false;

  // It only puts a value in a register, so where it stands among the others does not matter.
  bool only_loads() const {
    return op == ir::Op::kMove || op == ir::Op::kConst ||
           dex::info(code.opcode).ref == dex::RefKind::kString;
  }
  // What two sequences must share, one by one, to be the same.
  bool is_operation() const { return !only_loads() && op != ir::Op::kGoto; }
};

// Steps that run together unless one throws.
struct Run {
  uint32_t first = 0;
  uint32_t end = 0;
  uint32_t first_successor = 0;
  uint32_t successor_end = 0;
  // The lowest and highest steps that jump here. For a handler, all there are.
  uint32_t first_source = kNone;
  uint32_t last_source = 0;

  bool is_target() const { return first_source != kNone; }
};

// Reusable: it keeps its memory.
class Listing {
 public:
  // False if control can go where no instruction starts.
  bool read(const dex::Code& code);

  const dex::Code& code() const { return *code_; }
  std::span<const Step> steps() const { return steps_; }
  std::span<const Run> blocks() const { return blocks_; }
  // Blocks, without the handlers.
  std::span<const uint32_t> successors(const Run& block) const {
    return {successors_.data() + block.first_successor,
            block.successor_end - block.first_successor};
  }
  uint32_t handler_block(const dex::Catch& entry) const {
    return steps_[step_at_[entry.address]].block;
  }
  // False proves that there is no loop.
  bool jumps_back() const { return jumps_back_; }
  // Whether two steps that can throw have the same handlers.
  bool same_handlers(uint32_t covering, uint32_t other) const;

 private:
  void decode();
  bool find_blocks();
  void connect_blocks();
  template <class Visit>
  void for_each_target(const Step& step, Visit visit) const;
  uint32_t step_at(uint32_t pc) const { return pc < step_at_.size() ? step_at_[pc] : kNone; }

  const dex::Code* code_ = nullptr;
  std::vector<Step> steps_;
  std::vector<Run> blocks_;
  std::vector<uint32_t> successors_;
  std::vector<uint32_t> step_at_;
  bool jumps_back_ = false;
};

}  // namespace dexmill::passes::outlining
