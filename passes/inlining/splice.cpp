#include "passes/inlining/splice.h"

#include <algorithm>

namespace dexmill::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;
using ir::Opcode;

void sort_by_layout(const ir::Method& method, std::vector<BlockId>& blocks) {
  std::ranges::sort(blocks, {}, [&](BlockId id) { return std::pair(method[id].position, id); });
}

}  // namespace

void Splicer::begin(ir::Method& caller) {
  caller_ = &caller;
  order_.clear();
  for (size_t index = 0; index < caller.block_limit(); ++index) order_.emplace_back(index);
  sort_by_layout(caller, order_);
  laid_out_after_.assign(caller.block_limit(), {});
  for (size_t index = 1; index < order_.size(); ++index)
    laid_out_after_[order_[index - 1]] = order_[index];
}

void Splicer::finish() {
  uint32_t position = 0;
  for (BlockId block = ir::Method::kEntry; block; block = laid_out_after_[block]) {
    if ((*caller_)[block].first) (*caller_)[block].position = position++;
  }
}

// A new block, laid out after the current one, which it becomes.
BlockId Splicer::add_block() {
  const BlockId block = caller_->add_block(0);
  laid_out_after_.resize(caller_->block_limit());
  laid_out_after_[block] = std::exchange(laid_out_after_[current_], block);
  return current_ = block;
}

void Splicer::add_site_catches(BlockId block) {
  ir::Method& caller = *caller_;
  for (const ir::CatchEdge& edge : site_catches_) {
    if (std::ranges::any_of(caller[block].catches, [&](const ir::CatchEdge& earlier) {
          return !earlier.type || earlier.type == edge.type;
        })) {
      continue;
    }
    caller.add_catch(block, edge.target, edge.type);
  }
  for (const auto& [phi, value] : handler_operands_) {
    const std::vector<BlockId>& preds = caller[caller[phi].block].preds;
    if (!preds.empty() && preds.back() == block) caller.set_arg(phi, preds.size() - 1, value);
  }
}

// Inside a try, each instruction that can throw ends its block.
void Splicer::append(InstId id, bool callee_catches) {
  ir::Method& caller = *caller_;
  const BlockId block = current_;
  caller.append(block, id);
  if (!caller[id].can_throw() || callee_catches || site_catches_.empty()) return;
  add_site_catches(block);
  if (caller[id].op == Op::kThrow) return;
  caller.append(block, caller.make(Opcode::kGoto));
  caller.add_edge(block, add_block());
}

uint32_t Splicer::add_frame(const dex::Frame& frame) {
  frames_->push_back(frame);
  return dex::kFirstFrameLine + frames_->size() - 1;
}

uint32_t Splicer::line_of(uint32_t callee_line) {
  if (const auto known = lines_.find(callee_line); known != lines_.end()) return known->second;
  dex::Frame frame{dex::Frame::Is::kInlined, body_->source->input_id(), callee_line, site_line_};
  if (dex::is_frame_line(callee_line)) {
    // The depth is that of the levels of inlining, so this recursion is shallow.
    frame = body_->source->code->frames[callee_line - dex::kFirstFrameLine];
    frame.caller = line_of(frame.caller);
  }
  return lines_[callee_line] = add_frame(frame);
}

// The instruction may be a call, so it keeps all its frames.
uint32_t Splicer::null_check_line(uint32_t callee_line) {
  dex::Frame frame{dex::Frame::Is::kNullCheck, body_->source->input_id(), callee_line, site_line_};
  if (dex::is_frame_line(callee_line)) {
    const dex::Frame& inner = body_->source->code->frames[callee_line - dex::kFirstFrameLine];
    frame = {dex::Frame::Is::kNullCheck, inner.method, inner.line, null_check_line(inner.caller)};
  }
  return add_frame(frame);
}

InstId Splicer::add_at_site(Opcode opcode, std::initializer_list<InstId> operands, uint32_t ref) {
  ir::Method& caller = *caller_;
  const InstId id = caller.make(opcode, operands);
  caller[id].ref = ref;
  caller[id].line = site_line_;
  if (opcode == Opcode::kInvokeVirtual) caller[id].kind = ir::Kind::kRef;
  append(id);
  return id;
}

InstId Splicer::add_get_class(PassContext& cx) {
  return add_at_site(Opcode::kInvokeVirtual, {arguments_[0]}, cx.names.get_class.index);
}

// The body comes last, so that it falls through to what follows the call.
InstId Splicer::add_guard(InstId call, const Prelude& prelude, BlockId tail, PassContext& cx) {
  ir::Method& caller = *caller_;
  InstId test;
  if (prelude.guard_is_exact) {
    const InstId actual = add_get_class(cx);
    test = caller.make(Opcode::kIfEq,
                       {actual, add_at_site(Opcode::kConstClass, {}, prelude.guard.index)});
  } else {
    test = caller.make(Opcode::kIfNe,
                       {add_at_site(Opcode::kInstanceOf, {arguments_[0]}, prelude.guard.index)});
  }
  const BlockId branch = current_;
  caller.append(branch, test);
  caller.add_edge(branch, add_block());
  const ir::Inst original = caller[call];
  const InstId unguarded = caller.make(original, arguments_);
  append(unguarded);
  caller.append(current_, caller.make(Opcode::kGoto));
  caller.add_edge(current_, tail);
  caller.add_edge(branch, add_block());
  return unguarded;
}

void Splicer::add_prelude(const Prelude& prelude, PassContext& cx) {
  if (prelude.initialize) {
    caller_->rewrite_as_init_class(add_at_site(Opcode::kSget, {}, 0), prelude.initialize);
  }
  if (prelude.cast) {
    arguments_[0] = add_at_site(Opcode::kCheckCast, {arguments_[0]}, prelude.cast.index);
  }
  if (prelude.check_receiver) add_get_class(cx);
}

InstId Splicer::splice(InstId call, CalleeBody& body, const Prelude& prelude, PassContext& cx) {
  ir::Method& caller = *caller_;
  const ir::Method& callee = body.method;
  body_ = &body;
  frames_ = &cx.inlining->frames;
  lines_.clear();
  site_line_ = caller[call].line;
  arguments_.assign(caller.args(call).begin(), caller.args(call).end());
  for (const InstId value : arguments_) caller[value].flags |= ir::kMergedCopies;
  const BlockId site = current_ = caller[call].block;
  site_catches_ = caller[site].catches;
  handler_operands_.clear();
  for (const ir::CatchEdge& edge : site_catches_) {
    for (const InstId phi : caller.phis(edge.target)) {
      handler_operands_.push_back({phi, caller.arg(phi, caller.pred_index(edge.target, site))});
    }
  }
  caller.drop_catches(site);
  const BlockId tail = caller.split_before(call);
  laid_out_after_.resize(caller.block_limit());
  laid_out_after_[tail] = std::exchange(laid_out_after_[site], tail);
  const InstId unguarded = prelude.guard ? add_guard(call, prelude, tail, cx) : InstId();
  add_prelude(prelude, cx);

  const std::span<const BlockId> blocks = body.cfg.order();
  order_.assign(blocks.begin(), blocks.end());
  sort_by_layout(callee, order_);
  first_of_.resize(callee.block_limit());
  last_of_.resize(callee.block_limit());
  copy_of_.resize(callee.inst_limit());
  // A block with catch edges may hold only one instruction that can throw.
  if (!callee[ir::Method::kEntry].catches.empty()) {
    const BlockId before = current_;
    caller.append(before, caller.make(Opcode::kGoto));
    caller.add_edge(before, add_block());
  }
  for (const BlockId block : order_) {
    first_of_[block] = block == ir::Method::kEntry ? current_ : add_block();
    caller[current_].is_handler |= callee[block].is_handler;
    for (const InstId phi : callee.phis(block))
      copy_of_[phi] = caller.add_phi(current_, callee[phi].kind);
  }
  for (const BlockId block : blocks) copy_block(block, prelude);
  for (const BlockId block : blocks) copy_edges(block);
  for (const BlockId block : blocks) {
    for (const InstId phi : callee.phis(block)) {
      for (size_t index = 0; index < callee[block].preds.size(); ++index) {
        const BlockId pred = last_of_[callee[block].preds[index]];
        caller.set_arg(copy_of_[phi], caller.pred_index(first_of_[block], pred),
                       copy_of_[callee.arg(phi, index)]);
      }
    }
  }
  join_returns(call, unguarded, tail);
  return unguarded;
}

void Splicer::copy_block(BlockId block, const Prelude& prelude) {
  ir::Method& caller = *caller_;
  const ir::Method& callee = body_->method;
  current_ = first_of_[block];
  for (const InstId id : callee.insts(block)) {
    ir::Inst inst = callee[id];
    if (inst.op == Op::kParam) copy_of_[id] = arguments_[inst.ref];
    if (inst.op == Op::kParam || inst.op == Op::kPhi || inst.op == Op::kReturn) continue;
    operands_.clear();
    for (const InstId operand : callee.args(id)) operands_.push_back(copy_of_[operand]);
    if (inst.can_throw()) {
      inst.line = id == prelude.checks_receiver ? null_check_line(inst.line) : line_of(inst.line);
    }
    if (inst.op == Op::kFillArrayData) {
      caller.array_data.push_back(callee.array_data[inst.ref]);
      inst.ref = caller.array_data.size() - 1;
    }
    append(copy_of_[id] = caller.make(inst, operands_), !callee[block].catches.empty());
  }
  last_of_[block] = current_;
}

void Splicer::copy_edges(BlockId block) {
  const ir::Block& source = body_->method[block];
  for (const ir::Edge& edge : source.succs) {
    caller_->add_edge(last_of_[block], first_of_[edge.target], edge.key);
  }
  for (const ir::CatchEdge& edge : source.catches) {
    caller_->add_catch(last_of_[block], first_of_[edge.target], edge.type);
  }
  if (!source.catches.empty()) add_site_catches(last_of_[block]);
}

void Splicer::join_returns(InstId call, InstId unguarded, BlockId tail) {
  ir::Method& caller = *caller_;
  const ir::Method& callee = body_->method;
  operands_.clear();
  if (unguarded && caller[call].kind != ir::Kind::kVoid) operands_.push_back(unguarded);
  for (const BlockId block : order_) {
    const InstId last = callee[block].last;
    if (callee[last].op != Op::kReturn) continue;
    caller.append(last_of_[block], caller.make(Opcode::kGoto));
    caller.add_edge(last_of_[block], tail);
    if (callee[last].arg_count > 0) operands_.push_back(copy_of_[callee.arg(last, 0)]);
  }
  if (operands_.size() == 1) {
    caller.forward_uses(call, operands_[0]);
  } else if (caller[call].kind != ir::Kind::kVoid) {
    const InstId result = caller.add_phi(tail, caller[call].kind);
    caller.set_args(result, operands_);
    caller.forward_uses(call, result);
  }
  caller.remove(call);
  if (caller[tail].preds.size() == 1) caller.merge_with_successor(caller[tail].preds[0]);
}

}  // namespace dexmill::passes
