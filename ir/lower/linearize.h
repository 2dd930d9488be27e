// Writes ordered machine blocks to the assembler. The device workarounds that add code are applied
// here, last, where nothing can clean them away.
#pragma once

#include <span>
#include <vector>

#include "formats/dex/assembler.h"
#include "ir/lower/tidy.h"

namespace dexmill::ir {

class Linearizer {
 public:
  explicit Linearizer(const Method& method) : method_(method) {}

  // The result's views last until the next call.
  Result<dex::Code> write(MachineCode& code, std::span<const BlockId> order, uint32_t ins,
                          const Devices& devices);
  // The line of each run of throwing instructions.
  std::span<const dex::LineEntry> lines() const { return assembler_.lines(); }

 private:
  void separate_exception_types();
  void separate_handlers_from_loops();
  void write_block(BlockId id, BlockId following);
  void write_inst(const MachineInst& inst);
  void write_branch(const MachineBlock& block, BlockId following);
  void jump(BlockId target, BlockId following);
  void set_handlers(const MachineBlock& block);
  dex::Label label(BlockId block) {
    has_backward_branch_ |= bound_[block] != 0;
    return labels_[block];
  }

  const Method& method_;
  MachineCode* code_ = nullptr;
  Devices devices_;
  dex::Assembler assembler_;
  std::vector<BlockId> order_;
  IdVector<BlockId, dex::Label> labels_;
  IdVector<BlockId, uint8_t> bound_;
  IdVector<BlockId, uint32_t> entries_;
  std::vector<dex::Handler> handlers_;
  std::vector<dex::SwitchCase> cases_;
  const std::vector<CatchEdge>* last_catches_ = nullptr;
  dex::HandlerListId last_handlers_;
  dex::Instruction previous_;
  bool previous_narrows_ = false;  // And the verifier must not see it next to its branch.
  bool has_backward_branch_ = false;
};

}  // namespace dexmill::ir
