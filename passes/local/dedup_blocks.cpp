// Merges blocks that do the same to the same values and go on alike. No phi is added, so no two
// types meet that did not before, and instructions that throw must have one line.
//
// Tails that are equal only once they have registers are merged during lowering, with its leave.
#include <algorithm>

#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;

constexpr int kMaxRounds = 8;

struct DedupBlocks final : MethodPass {
  Counter instructions{this, "instructions_eliminated_dedup_blocks", "Instructions merged away."};
  Counter blocks{this, "blocks_eliminated_by_dedup_blocks", "Blocks merged away."};

  void run(ir::Method& method, PassContext& cx) override {
    cx.lowering.merge_tails = true;
    for (int round = 0; round < kMaxRounds && method.block_limit() > 2; ++round) {
      if (!merge_equal_blocks(method, cx)) return;
    }
  }

  // Equal for equal blocks, and independent of how names are numbered.
  static uint64_t hash_of(const ir::Method& method, BlockId block) {
    uint64_t hash = 0;
    const auto mix = [&](uint64_t number) { hash = (hash ^ number) * 0x100000001b3; };
    for (const InstId id : method.insts(block)) {
      const ir::Inst& inst = method[id];
      mix(uint8_t(inst.opcode));
      mix(inst.op == Op::kConst ? inst.literal : 0);
      mix(inst.can_throw() ? inst.line - method.entry_line : 0);
      for (const InstId value : method.args(id))
        mix(method[value].block == block ? 0 : value.index);
    }
    for (const ir::Edge& edge : method[block].succs) mix(edge.target.index);
    return hash;
  }

  bool merge_equal_blocks(ir::Method& method, PassContext& cx) {
    // Where no successor ties them, two blocks may differ in locks held or objects constructed.
    const bool exits_differ = method.may_have(Op::kMonitorEnter) || method.is_constructor();
    candidates.clear();
    for (const BlockId block : cx.cfg.order().subspan(1)) {
      const ir::Inst& first = method[method[block].first];
      const bool is_trivial =
          first.op == Op::kReturn || (first.op == Op::kGoto && !method[block].is_handler);
      if (first.op == Op::kPhi || is_trivial || (exits_differ && method[block].succs.empty()))
        continue;
      candidates.emplace_back(hash_of(method, block), block);
    }
    std::sort(candidates.begin(), candidates.end());
    bool prepared = false;
    bool merged = false;
    for (size_t first = 0, next = 1; next < candidates.size(); ++next) {
      if (candidates[next].first != candidates[first].first) {
        first = next;
        continue;
      }
      if (!std::exchange(prepared, true)) {
        cx.types.infer();
        ir::count_uses(method, cx.cfg.order(), uses);
        twin.assign(method.inst_limit(), {});
      }
      if (!are_equal(method, candidates[first].second, candidates[next].second, cx)) continue;
      merge(method, candidates[first].second, candidates[next].second, cx);
      merged = true;
    }
    return merged;
  }

  bool are_equal(const ir::Method& method, BlockId kept, BlockId copy, PassContext& cx) {
    const ir::Block& left = method[kept];
    const ir::Block& right = method[copy];
    const auto same_edge = [](const ir::Edge& one, const ir::Edge& other) {
      return one.target == other.target && one.key == other.key;
    };
    if (left.is_handler != right.is_handler || left.catches != right.catches ||
        !std::ranges::equal(left.succs, right.succs, same_edge) || left.succs.size() > 2 ||
        method.has_edge(kept, kept) || method.has_edge(kept, copy)) {
      return false;
    }
    // What a block defines may be used only in it and by the phis on its edges.
    int64_t uses_left = 0;
    const auto correspond = [&](InstId mine, InstId theirs) {
      if (method[theirs].block != copy) return mine == theirs && method[mine].block != kept;
      uses_left -= 2;
      return twin[theirs] == mine;
    };
    InstId mine = left.first;
    for (const InstId theirs : method.insts(copy)) {
      if (!mine || !ir::same_operation(method[mine], method[theirs]) ||
          !std::ranges::equal(method.args(mine), method.args(theirs), correspond) ||
          (method[mine].op == Op::kException &&
           !std::ranges::equal(cx.types.classes(mine), cx.types.classes(theirs)))) {
        return false;
      }
      uses_left += uses[mine] + uses[theirs];
      twin[theirs] = std::exchange(mine, method[mine].next);
    }
    targets.clear();
    for (const ir::Edge& edge : left.succs) targets.push_back(edge.target);
    for (const ir::CatchEdge& edge : left.catches) targets.push_back(edge.target);
    std::sort(targets.begin(), targets.end());
    targets.erase(std::unique(targets.begin(), targets.end()), targets.end());
    for (const BlockId target : targets) {
      for (const InstId phi : method.phis(target)) {
        if (!correspond(method.arg(phi, method.pred_index(target, kept)),
                        method.arg(phi, method.pred_index(target, copy)))) {
          return false;
        }
      }
    }
    return uses_left == 0;
  }

  void merge(ir::Method& method, BlockId kept, BlockId copy, PassContext& cx) {
    // What was proven of one block's operands need not hold on the other's paths.
    constexpr uint8_t kProofs = ir::kOperandsChecked | ir::kClassInitialized;
    for (const InstId id : method.insts(copy)) {
      uint8_t& flags = method[twin[id]].flags;
      flags = (flags & method[id].flags & kProofs) | ((flags | method[id].flags) & ~kProofs);
      if (method[id].op != Op::kGoto) cx.count(instructions);
    }
    method[kept].position = std::max(method[kept].position, method[copy].position);
    targets = method[copy].preds;
    for (const BlockId pred : targets) method.redirect(pred, copy, kept, {});
    cx.count(blocks);
  }

  std::vector<std::pair<uint64_t, BlockId>> candidates;
  IdVector<InstId, uint32_t> uses;
  IdVector<InstId, InstId> twin;
  std::vector<BlockId> targets;
};

}  // namespace

std::unique_ptr<MethodPass> make_dedup_blocks() { return std::make_unique<DedupBlocks>(); }

}  // namespace dexmill::passes
