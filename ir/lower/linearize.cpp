#include "ir/lower/linearize.h"

#include <algorithm>
#include <map>

namespace dexmill::ir {
namespace {

constexpr dex::Instruction kNop{.opcode = Opcode::kNop};
constexpr dex::Instruction kJump{.opcode = Opcode::kGoto};

Op op_of(const MachineInst& inst) { return op_info(inst.code.opcode).op; }

bool takes_exception(const MachineBlock& block) {
  return !block.insts.empty() && op_of(block.insts[0]) == Op::kException;
}

}  // namespace

Result<dex::Code> Linearizer::write(MachineCode& code, std::span<const BlockId> order, uint32_t ins,
                                    const Devices& devices) {
  code_ = &code;
  devices_ = devices;
  order_.assign(order.begin(), order.end());
  if (std::ranges::any_of(order, [&](BlockId id) { return !code[id].catches.empty(); })) {
    if (devices.confuse_exception_types()) separate_exception_types();
    if (devices.crash_on_handler_at_loop_header()) separate_handlers_from_loops();
  }
  const auto returns = std::stable_partition(order_.begin() + 1, order_.end(),
                                             [&](BlockId id) { return !only_returns(code[id]); });
  assembler_.clear();
  labels_.resize(code.block_limit());
  bound_.assign(code.block_limit(), 0);
  for (const BlockId id : order_) labels_[id] = assembler_.make_label();
  last_catches_ = nullptr;
  previous_ = kNop;
  previous_narrows_ = false;
  has_backward_branch_ = false;
  for (auto at = order_.begin(); at != order_.end(); ++at) {
    if (bound_[*at] == 0) write_block(*at, at + 1 < returns ? at[1] : BlockId());
  }
  return assembler_.finish(code.registers, ins);
}

// Gives each type that a handler catches a move-exception of its own. They share all that follows.
void Linearizer::separate_exception_types() {
  MachineCode& code = *code_;
  std::map<BlockId, std::map<dex::TypeId, BlockId>> starts;  // By handler and type.
  bool any_is_shared = false;
  for (const BlockId id : order_) {
    for (const auto& [handler, type] : code[id].catches) {
      if (!takes_exception(code[handler])) continue;
      starts[handler][type] = handler;
      any_is_shared |= starts[handler].size() > 1;
    }
  }
  if (!any_is_shared) return;
  // In the order of first use, since the order of ids differs from job to job.
  std::map<BlockId, std::vector<BlockId>> added;
  for (const BlockId id : order_) {
    for (size_t entry = 0; entry < code[id].catches.size(); ++entry) {
      const auto [handler, type] = code[id].catches[entry];
      if (starts[handler].size() < 2) continue;
      BlockId& start = starts[handler][type];
      if (start == handler) {
        start = code.add_block(0, {});
        code[start].insts.push_back(code[handler].insts[0]);
        code[start].next = handler;
        added[handler].push_back(start);
      }
      code[id].catches[entry].target = start;
    }
  }
  for (const auto& [handler, blocks] : added) {
    MachineBlock& rest = code[handler];
    rest.insts.erase(rest.insts.begin());
    auto place = std::ranges::find(order_, handler);
    if (rest.insts.empty()) {
      for (const BlockId start : blocks) code[start].next = rest.next;
      place = order_.erase(place);
    }
    order_.insert(place, blocks.begin(), blocks.end());
  }
}

// Any handler that branches, and that a branch leads to as well, may be the head of a loop.
void Linearizer::separate_handlers_from_loops() {
  MachineCode& code = *code_;
  entries_.assign(code.block_limit(), 0);
  for (const BlockId id : order_) {
    if (code[id].next) ++entries_[code[id].next];
    for (const Edge& edge : code[id].branches) ++entries_[edge.target];
  }
  std::map<BlockId, BlockId> landing_of;
  for (const BlockId id : order_) {
    for (size_t entry = 0; entry < code[id].catches.size(); ++entry) {
      const BlockId handler = code[id].catches[entry].target;
      if (entries_[handler] == 0 || code[handler].branches.empty()) continue;
      BlockId& landing = landing_of[handler];
      if (!landing) {
        landing = code.add_block(0, {});
        code[landing].insts.push_back({kNop});
        code[landing].next = handler;
      }
      code[id].catches[entry].target = landing;
    }
  }
  for (const auto& [handler, landing] : landing_of) order_.push_back(landing);
}

void Linearizer::set_handlers(const MachineBlock& block) {
  if (block.catches.empty()) return assembler_.set_handlers({});
  if (last_catches_ == nullptr || *last_catches_ != block.catches) {
    handlers_.clear();
    for (const CatchEdge& edge : block.catches)
      handlers_.push_back({edge.type, labels_[edge.target]});
    last_handlers_ = assembler_.make_handlers(handlers_);
    last_catches_ = &block.catches;
  }
  assembler_.set_handlers(last_handlers_);
}

void Linearizer::write_block(BlockId id, BlockId following) {
  const MachineBlock& block = (*code_)[id];
  assembler_.bind(labels_[id]);
  bound_[id] = 1;
  set_handlers(block);
  std::span<const MachineInst> insts = block.insts;
  if (!block.branches.empty()) insts = insts.first(insts.size() - 1);
  for (const MachineInst& inst : insts) {
    // Dalvik's JIT can trace on past a throw that ends the code, so it may not come last.
    if (op_of(inst) == Op::kThrow && !following && has_backward_branch_ &&
        devices_.include_dalvik()) {
      const dex::Label before = assembler_.make_label();
      const dex::Label after = assembler_.make_label();
      assembler_.add_branch(kJump, after);
      assembler_.bind(before);
      write_inst(inst);
      assembler_.bind(after);
      assembler_.add_branch(kJump, before);
    } else {
      write_inst(inst);
    }
  }
  // An `if` may not branch to itself.
  if (insts.empty() && !block.branches.empty() &&
      (block.next == id || block.branches[0].target == id)) {
    assembler_.add(kNop);
  }
  if (!block.branches.empty()) return write_branch(block, following);
  if (block.next) jump(block.next, following);
}

void Linearizer::write_inst(const MachineInst& inst) {
  const Op op = op_of(inst);
  if (dex::can_throw(inst.code.opcode) && inst.source) {
    assembler_.set_line(method_[inst.source].line);
  }
  if (op == Op::kInstanceOf && op_info(previous_.opcode).op == Op::kMove &&
      previous_.regs[0] == inst.code.regs[1] && previous_.regs[1] == inst.code.regs[0] &&
      devices_.mistype_instance_of_after_move()) {
    assembler_.add(kNop);
  }
  if (op == Op::kFillArrayData) {
    assembler_.add_fill_array_data(inst.code.regs[0], method_.array_data[inst.code.ref]);
  } else {
    assembler_.add(encode(inst.code, devices_));
  }
  previous_ = inst.code;
  previous_narrows_ = op == Op::kInstanceOf && (method_[inst.source].flags & kNoNarrowing) != 0 &&
                      inst.code.regs[0] != inst.code.regs[1];
}

void Linearizer::write_branch(const MachineBlock& block, BlockId following) {
  dex::Instruction branch = block.insts.back().code;
  BlockId next = block.next;
  if (op_of(block.insts.back()) == Op::kSwitch) {
    cases_.clear();
    for (const Edge& edge : block.branches) cases_.push_back({edge.key, label(edge.target)});
    assembler_.add_switch(branch.regs[0], cases_);
  } else {
    BlockId taken = block.branches[0].target;
    if (taken == following || (next != following && only_returns((*code_)[taken]))) {
      std::swap(taken, next);
      branch.opcode = negated_branch(branch.opcode);
    }
    if (previous_narrows_) assembler_.add(kNop);
    assembler_.add_branch(encode(branch, devices_), label(taken));
  }
  previous_ = branch;
  previous_narrows_ = false;
  jump(next, following);
}

void Linearizer::jump(BlockId target, BlockId following) {
  if (target == following) return;
  const MachineBlock& block = (*code_)[target];
  if (only_returns(block)) {
    if (std::exchange(bound_[target], 1) == 0) assembler_.bind(labels_[target]);
    return write_inst(block.insts[0]);
  }
  assembler_.add_branch(kJump, label(target));
  previous_ = kJump;
}

}  // namespace dexmill::ir
