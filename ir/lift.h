// Builds SSA from a method's DEX code.
#pragma once

#include <vector>

#include "formats/dex/instruction.h"
#include "ir/cfg.h"
#include "ir/copies.h"
#include "ir/method.h"
#include "ir/register_values.h"
#include "support/result.h"

namespace dexmill::ir {

class Lifter {
 public:
  Lifter(Method& method, Cfg& cfg) : method_(method), cfg_(cfg), values_(method) {}

  // Fills the method, which has just been reset. An instruction's line is that of `lines`, or with
  // `lines_are_offsets` its address. Fails with kBadInput if the code is invalid, naming the
  // address, and with kTooLarge if it would take too much memory.
  Status lift(const dex::Code& code, std::span<const dex::LineEntry> lines, bool lines_are_offsets);

  struct Decoded {
    dex::Instruction code;
    uint32_t pc = 0;
    uint32_t line = 0;
    bool is_target = false;
    BlockId block;    // That starts here.
    BlockId handler;  // That catches here.
    InstId lifted;
  };
  // The last method's instructions, unreachable ones and payloads included.
  std::span<const Decoded> decoded() const { return decoded_; }

 private:
  // The instructions of a block, and the one before them whose result it receives.
  struct Extent {
    uint32_t begin = 0;
    uint32_t end = 0;
    InstId incoming;
    uint32_t incoming_register = 0;
  };

  void decode(std::span<const dex::LineEntry> lines, bool lines_are_offsets);
  void mark_targets();
  uint32_t index_at(uint32_t pc) const;
  BlockId add_block(uint32_t begin);
  BlockId block_at(uint32_t index);
  BlockId handler_at(uint32_t index);
  void scan(BlockId block);
  void add_branch_edges(BlockId block, uint32_t index);
  const dex::Try* try_at(uint32_t pc) const;
  uint32_t next_after(uint32_t index) const;

  void add_parameters();
  void translate(BlockId block);
  void translate_instruction(BlockId block, uint32_t index);
  void read_operands(BlockId block, const dex::Instruction& source, Inst& inst);
  void read_arguments(BlockId block, const dex::Instruction& source, Inst& inst);

  Method& method_;
  Cfg& cfg_;
  const dex::Code* code_ = nullptr;
  uint32_t pc_ = 0;  // For messages.
  std::vector<Decoded> decoded_;
  std::vector<uint32_t> index_at_;
  IdVector<BlockId, Extent> extents_;
  std::vector<BlockId> unscanned_;
  std::vector<InstId> operands_;
  RegisterValues values_;
  Origins origins_;
};

}  // namespace dexmill::ir
