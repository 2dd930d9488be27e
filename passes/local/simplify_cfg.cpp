// Sends edges past blocks that only jump, removes the branches and cases that then decide nothing,
// and joins a handler to the block that only it leads to.
#include <algorithm>

#include "ir/copies.h"
#include "passes/pipeline_table.h"

namespace dexmill::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;

struct SimplifyCfg final : MethodPass {
  Counter branches{this, "branches_removed", "Branches whose edges all led to one place."};

  void run(ir::Method& method, PassContext& cx) override {
    if (method.block_limit() == 1) return;
    const std::span<const BlockId> blocks = cx.cfg.order();
    if (method.may_have(Op::kPhi)) ir::remove_copies(method, blocks, ir::Through::kPhis, origins);
    // Last to first, so that a block's successors are already as simple as they get.
    for (auto at = blocks.rbegin(); at != blocks.rend(); ++at) {
      if (method[*at].succs.size() > 1) simplify_branch(method, *at, cx);
      if (method[*at].is_handler) {
        join_handler(method, *at);
      } else if (*at != ir::Method::kEntry && method.only_jumps(*at)) {
        bypass(method, *at);
      }
    }
  }

  void simplify_branch(ir::Method& method, BlockId block, PassContext& cx) {
    const std::vector<ir::Edge>& succs = method[block].succs;
    const BlockId otherwise = succs[0].target;
    keep.clear();
    for (const ir::Edge& edge : succs) keep.push_back(edge.target != otherwise);
    const auto deciding = size_t(std::count(keep.begin(), keep.end(), true));
    keep[0] = true;
    if (deciding == 0) {
      method.keep_only_edge(block, otherwise);
      cx.count(branches);
    } else if (deciding + 1 < succs.size()) {
      method.keep_cases(block, keep);
    }
  }

  static void join_handler(ir::Method& method, BlockId handler) {
    const ir::Block& block = method[handler];
    if (block.succs.size() != 1 || !block.catches.empty()) return;
    const ir::Block& body = method[block.succs[0].target];
    if (body.preds.size() == 1 && body.position - block.position <= 1 &&
        method[body.first].op != Op::kPhi) {
      method.merge_with_successor(handler);
    }
  }

  void bypass(ir::Method& method, BlockId empty) {
    const BlockId target = method[empty].succs[0].target;
    if (target == empty) return;
    preds = method[empty].preds;
    for (const BlockId pred : preds) {
      if (!method.has_edge(pred, target) || method.passes_same_values(pred, empty, target)) {
        method.redirect(pred, empty, target, empty);
      }
    }
  }

  ir::Origins origins;
  std::vector<bool> keep;
  std::vector<BlockId> preds;
};

}  // namespace

std::unique_ptr<MethodPass> make_simplify_cfg() { return std::make_unique<SimplifyCfg>(); }

}  // namespace dexmill::passes
