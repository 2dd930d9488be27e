// Applies what the value analysis has proven: folds constants, removes the edges that cannot be
// taken, cuts off what follows a certain failure, and lets a path skip a branch that it decides.
#include "ir/copies.h"
#include "passes/effects.h"
#include "passes/local/known_values.h"
#include "passes/local/value_analysis.h"
#include "passes/pipeline_table.h"
#include "support/check.h"

namespace dexmill::passes {
namespace {

using ir::BlockId;
using ir::InstId;
using ir::Op;

struct ConstProp final : MethodPass {
  Option<bool> forward_branches{this, "forward_branches", true,
                                "Let a path that decides a later branch jump past it."};
  Counter eliminated{this, "instructions_eliminated_const_prop",
                     "Branches decided and instructions found unreachable."};
  Counter folded{this, "constants_folded", "Instructions replaced by their constant result."};
  Counter failures{this, "certain_failures", "Instructions that always throw, made final."};
  Counter forwarded{this, "branches_forwarded", "Edges sent past a branch that they decide."};

  void run(ir::Method& method, PassContext& cx) override {
    if (!analysis.run(method, cx)) return;
    const std::span<const BlockId> blocks = cx.cfg.order();
    constant_calls.clear();
    for (const BlockId block : blocks) {
      if (!analysis.is_reached(block)) {
        count_eliminated(method, method[block].first, cx);
        continue;
      }
      fold_block(method, block, cx);
      if (const InstId failure = analysis.certain_failure(block)) {
        end_after(method, failure, cx);
      } else {
        prune_edges(method, block, cx);
      }
    }
    // Only now, since the analysis knows nothing of the constants that this makes.
    for (const InstId call : constant_calls) {
      if (forward_result(method, call, analysis.of(call).low, cx)) cx.count(folded);
    }
    if (*forward_branches && !analysis.shortcuts().empty()) take_shortcuts(method, cx);
    if (method.may_have(Op::kPhi)) {
      ir::remove_copies(method, cx.cfg.order(), ir::Through::kPhis, origins);
    }
  }

  void count_eliminated(const ir::Method& method, InstId first, PassContext& cx) const {
    for (InstId id = first; id; id = method[id].next) {
      if (method[id].op != Op::kPhi && method[id].op != Op::kGoto) cx.count(eliminated);
    }
  }

  void fold_block(ir::Method& method, BlockId block, PassContext& cx) {
    for (const InstId id : method.insts(block)) {
      if (id == analysis.certain_failure(block)) return;
      if (analysis.operands_checked(id)) method[id].flags |= ir::kOperandsChecked;
      const Op op = method[id].op;
      if (method[id].kind == ir::Kind::kRef && analysis.of(id).skips_zero &&
          fold_string(method, id, cx)) {
        cx.count(folded);
      }
      if (method[id].kind == ir::Kind::kVoid || op == Op::kConst || op == Op::kParam ||
          !analysis.of(id).is_constant()) {
        continue;
      }
      const Effects effects = effects_of(method, id, cx);
      if (effects.may_throw || effects.is_barrier || effects.initializes) {
        cx.missed(id, "its value is known, but it may throw or initialize a class");
        if (op == Op::kInvoke) constant_calls.push_back(id);
        continue;
      }
      if (op == Op::kFieldGet || op == Op::kStaticGet) allow_growth(cx, 2);
      method.rewrite_as_const(id, analysis.of(id).low);
      cx.count(folded);
    }
  }

  // The instruction stays, so that its exception keeps its class, message and line. The verifier
  // does not know that it cannot complete, so a throw follows.
  void end_after(ir::Method& method, InstId failure, PassContext& cx) const {
    BlockId block = method[failure].block;
    InstId rest = method[failure].next;
    if (is_unverifiable_on_null(method, failure, cx) ||
        needs_missing_instance(method, failure, cx)) {
      return throw_instead(method, failure, cx);
    }
    if (!method[block].catches.empty()) {
      block = method.split_edge(block, method[block].succs[0].target);
      rest = method[block].first;
    }
    count_eliminated(method, rest, cx);
    method.truncate(rest);
    const InstId null = method.make_const(ir::Kind::kNarrow, 0);
    const InstId last = method.make(ir::Opcode::kThrow, {null});
    method[last].line = method[failure].line;
    method.append(block, null);
    method.append(block, last);
    cx.count(failures);
  }

  // A null array has no element type, and verifiers differ on what may then be done with it.
  bool is_unverifiable_on_null(const ir::Method& method, InstId id, PassContext& cx) const {
    const ir::Inst& inst = method[id];
    const bool stores_narrow =
        inst.op == Op::kArrayPut && ir::access_of(inst.opcode) > ir::Access::kObject;
    const bool accesses = inst.op == Op::kArrayGet || inst.op == Op::kArrayPut;
    return (stores_narrow || (accesses && cx.devices.reject_null_array())) &&
           analysis.of(method.arg(id, 0)).is_zero();
  }

  void throw_instead(ir::Method& method, InstId failure, PassContext& cx) const {
    const InstId null = method.make_const(ir::Kind::kNarrow, 0);
    method.insert_before(failure, null);
    count_eliminated(method, method[failure].next, cx);
    method.rewrite(failure, ir::Opcode::kThrow, {null});
    method.truncate(method[failure].next);
    cx.count(failures);
  }

  void prune_edges(ir::Method& method, BlockId block, PassContext& cx) {
    const std::vector<ir::Edge>& succs = method[block].succs;
    if (succs.size() < 2) return;
    keep.assign(succs.size(), false);
    size_t open = 0;
    BlockId target = succs[0].target;
    for (size_t edge = 0; edge < succs.size(); ++edge) {
      if (!analysis.can_take(block, edge)) continue;
      keep[edge] = true;
      ++open;
      target = succs[edge].target;
    }
    if (open == 1) {
      method.keep_only_edge(block, target);
      cx.count(eliminated);
    } else if (open < succs.size()) {
      DEXMILL_CHECK(keep[0]);
      method.keep_cases(block, keep);
    }
  }

  // A block can be skipped if only its branch, and phis on its own edges, use what it defines.
  bool is_skippable(const ir::Method& method, BlockId block) const {
    const InstId branch = method[block].last;
    if (!branch || method[block].succs.size() < 2) return false;
    int64_t outside = 0;
    for (const InstId id : method.insts(block)) outside += uses[id];
    for (const InstId operand : method.args(branch))
      outside -= method[operand].block == block ? 1 : 0;
    BlockId previous;
    for (const ir::Edge& edge : method[block].succs) {
      if (method[method[edge.target].first].op != Op::kPhi) continue;
      // Edges to one target must be counted once; a switch with several such targets is rare.
      if (previous && method[branch].op == Op::kSwitch) return false;
      if (std::exchange(previous, edge.target) == edge.target) continue;
      const size_t index = method.pred_index(edge.target, block);
      for (const InstId phi : method.phis(edge.target)) {
        const ir::Inst& operand = method[method.arg(phi, index)];
        outside -= operand.block == block && operand.op == Op::kPhi ? 1 : 0;
      }
    }
    return outside == 0;
  }

  void take_shortcuts(ir::Method& method, PassContext& cx) {
    ir::count_uses(method, cx.cfg.order(), uses);
    skippable.assign(method.block_limit(), kUndecided);
    for (const ValueAnalysis::Shortcut& shortcut : analysis.shortcuts()) {
      uint8_t& known = skippable[shortcut.through];
      if (known == kUndecided) known = is_skippable(method, shortcut.through) ? 1 : 0;
    }
    for (auto [from, through, to] : analysis.shortcuts()) {
      if (skippable[through] == 0 || !method.has_edge(from, through) ||
          !method.has_edge(through, to)) {
        continue;
      }
      if (method.has_edge(from, to)) from = method.split_edge(from, through);
      method.redirect(from, through, to, through);
      cx.count(forwarded);
    }
  }

  static constexpr uint8_t kUndecided = 2;
  ValueAnalysis analysis;
  ir::Origins origins;
  std::vector<InstId> constant_calls;
  std::vector<bool> keep;
  IdVector<InstId, uint32_t> uses;
  IdVector<BlockId, uint8_t> skippable;
};

}  // namespace

std::unique_ptr<MethodPass> make_const_prop() { return std::make_unique<ConstProp>(); }

}  // namespace dexmill::passes
