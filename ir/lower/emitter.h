// Turns SSA and an assignment into machine code, with the moves that the encodings and the phis
// need. It remembers which values the registers happen to hold, so that no copy or constant is
// loaded where one is already at hand.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "ir/lower/assignment.h"
#include "ir/lower/machine.h"

namespace dexmill::ir {

class Emitter {
 public:
  Emitter(const Method& method, Cfg& cfg, const Bundles& bundles, Assignment& assignment)
      : method_(method), cfg_(cfg), live_(bundles.live()), assignment_(assignment) {}

  // False if the frame is too small.
  bool emit(const Devices& devices, MachineCode& code);
  // Closes the gaps that unused registers leave. Neighbours stay neighbours.
  void compact(MachineCode& code);

 private:
  static constexpr uint32_t kTracked = 48;
  struct Copy {
    uint32_t to = 0;
    uint32_t from = 0;  // kNoRegister to load a constant.
    InstId value;
  };
  enum class State : uint8_t { kClean, kEvicted, kFailed };

  // emit_instructions.cpp
  void emit_blocks();
  void emit_block(BlockId block);
  void emit_inst(InstId id);
  void emit_operation(InstId id);
  void emit_cast(InstId id);
  void emit_call(InstId id);
  void pass_arguments(InstId id, dex::Instruction& call);
  uint32_t operand(InstId value, uint32_t limit, uint32_t preferred = kNoRegister);
  uint32_t result(InstId id);
  void finish_result(InstId id, uint32_t reg);
  uint32_t scavenge(uint32_t position, uint32_t words, uint32_t limit, uint32_t preferred);

  // emit_moves.cpp
  void emit_edges(BlockId block);
  BlockId emit_edge(BlockId from, BlockId to, uint32_t position);
  void emit_copies(uint32_t position);
  bool is_blocked(const Copy& copy) const;
  void pass_on_contents(BlockId to);
  void load(uint32_t to, InstId value);
  void load_const(uint32_t to, InstId value);
  void move(uint32_t to, uint32_t from, InstId value);
  bool prefers_load(InstId value, uint32_t to, uint32_t from) const;
  bool is_same(InstId held, InstId value) const;
  bool holds(uint32_t reg, InstId value) const {
    return reg < tracked_ && is_same(held_[reg], value);
  }
  uint32_t find_holder(InstId value, uint32_t limit) const;
  void note_write(uint32_t reg, InstId value);
  void add(const dex::Instruction& inst, InstId source = {}) {
    (*code_)[block_].insts.push_back({inst, source});
  }
  uint32_t words(InstId value) const { return width(method_[value].kind); }

  const Method& method_;
  Cfg& cfg_;
  const LiveRanges& live_;
  Assignment& assignment_;
  Devices devices_;
  MachineCode* code_ = nullptr;
  State state_ = State::kClean;
  BlockId block_;
  InstId inst_;
  uint32_t position_ = 0;

  uint32_t tracked_ = 0;
  std::array<InstId, kTracked> held_;
  std::vector<InstId> held_on_entry_;  // `tracked_` for each block.
  IdVector<BlockId, uint8_t> has_entry_state_;
  std::vector<std::pair<uint32_t, uint32_t>> claimed_;  // (register, words) of this instruction.
  std::vector<uint32_t> renamed_;                       // First: whether a register is used.
  std::vector<Copy> copies_;
  std::vector<uint32_t> readers_;
  IdVector<BlockId, std::pair<BlockId, BlockId>> edge_block_;  // Of a target: (from, block).
  RegisterSet free_;
};

}  // namespace dexmill::ir
