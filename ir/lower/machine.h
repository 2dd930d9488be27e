// Code with registers, still as a graph of blocks. Opcodes are the plain ones of ir/op.h, apart
// from /range calls and move-result; `encode` picks the shortest form at the very end.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/dex/instruction.h"
#include "ir/devices.h"
#include "ir/method.h"

namespace dexmill::ir {

inline constexpr uint32_t kLowRegisters = 16;
inline constexpr uint32_t kByteRegisters = 256;
inline constexpr uint32_t kAllRegisters = 65535;
inline constexpr uint32_t kMaxListedWords = 5;  // A call with more needs /range.

struct MachineInst {
  dex::Instruction code;
  InstId source;  // "None" for the moves and constants that allocation adds.
};

struct MachineBlock {
  std::vector<MachineInst> insts;  // No goto: `next` says where control goes on.
  BlockId next;                    // "None" after a return or throw.
  std::vector<Edge> branches;      // Of the `if` or switch that ends `insts`.
  std::vector<CatchEdge> catches;
  BlockId source;  // The SSA block that it is, or whose outgoing edge it lies on.
  uint32_t position = 0;
};

// The first blocks have the ids of the SSA blocks.
class MachineCode {
 public:
  void clear() { count_ = 0; }
  BlockId add_block(uint32_t position, BlockId source);
  size_t block_limit() const { return count_; }
  MachineBlock& operator[](BlockId id) { return blocks_[id]; }
  const MachineBlock& operator[](BlockId id) const { return blocks_[id]; }
  std::span<MachineBlock> blocks() { return {blocks_.data(), count_}; }

  uint32_t registers = 0;

 private:
  IdVector<BlockId, MachineBlock> blocks_;
  size_t count_ = 0;
};

// The registers that an instruction's fields can name are those below these.
uint32_t operand_limit(const Inst& inst);
uint32_t result_limit(const Inst& inst);
inline bool takes_argument_list(const Inst& inst) {
  return inst.op == Op::kInvoke || inst.op == Op::kFilledNewArray;
}
uint32_t argument_words(const Method& method, InstId call);
Opcode range_form(Opcode call);

// Whether the result must lie apart from this operand, on account of a device's fault.
bool result_avoids_operand(const Inst& inst, size_t operand, const Devices& devices);
// Whether a wide result must be in an operand's own pair or in one that does not touch it.
bool forbids_half_overlap(Opcode plain, const Devices& devices);

Opcode shortest_const(Kind kind, int64_t bits, uint32_t reg);
Opcode shortest_move(Kind kind, uint32_t to, uint32_t from);
dex::Instruction encode(dex::Instruction plain, const Devices& devices);

}  // namespace dexmill::ir
