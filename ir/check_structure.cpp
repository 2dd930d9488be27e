#include "ir/check_structure.h"

#include <algorithm>

#include "ir/print.h"

namespace dexmill::ir {
namespace {

Error fault(BlockId block, std::string_view what) {
  return Error::of(ErrorKind::kInternal, "b{}: {}", block.index, what);
}

bool has_right_operands(const Method& method, const Inst& inst) {
  switch (inst.op) {
    case Op::kParam:
    case Op::kConst:
    case Op::kException:
    case Op::kConstRef:
    case Op::kNewInstance:
    case Op::kStaticGet:
    case Op::kInitClass:
    case Op::kGoto: return inst.arg_count == 0;
    case Op::kCompare:
    case Op::kArrayGet:
    case Op::kFieldPut: return inst.arg_count == 2;
    case Op::kArrayPut: return inst.arg_count == 3;
    case Op::kIf: return inst.arg_count == 1 || inst.arg_count == 2;
    case Op::kBinary: {
      const bool is_shift = inst.opcode >= Opcode::kShlInt;
      const bool fits = inst.literal == (is_shift ? int8_t(inst.literal) : int16_t(inst.literal));
      return inst.arg_count == 2 || (inst.arg_count == 1 && inst.opcode < Opcode::kAddLong && fits);
    }
    case Op::kFilledNewArray: return true;
    case Op::kPhi: return inst.arg_count == method[inst.block].preds.size();
    case Op::kReturn: return inst.arg_count == (inst.opcode == Opcode::kReturnVoid ? 0 : 1);
    case Op::kInvoke:
      return inst.arg_count ==
             method.call_proto(inst).parameters.size() + (Method::has_receiver(inst) ? 1 : 0);
    default: return inst.arg_count == 1;
  }
}

bool has_right_successors(Op terminator, std::span<const Edge> succs) {
  switch (terminator) {
    case Op::kGoto: return succs.size() == 1;
    case Op::kIf: return succs.size() == 2;
    case Op::kSwitch:
      return !succs.empty() && std::ranges::adjacent_find(succs.subspan(1), std::greater_equal(),
                                                          &Edge::key) == succs.end();
    default: return succs.empty();
  }
}

class StructureChecker {
 public:
  StructureChecker(const Method& method, Cfg& cfg)
      : method_(method), cfg_(cfg), place_(method.inst_limit()), preds_(method.block_limit()) {}

  Status run() {
    if (method_.block_limit() == 0 || !method_[Method::kEntry].first) {
      return fault(Method::kEntry, "there is no entry block");
    }
    // The graph can be walked only once its edges are known to be sound.
    for (size_t index = 0; index < method_.block_limit(); ++index) {
      if (method_[BlockId(index)].first) TRY(check_edges(BlockId(index)));
    }
    for (size_t index = 0; index < method_.block_limit(); ++index) {
      std::vector<BlockId> listed = method_[BlockId(index)].preds;
      std::sort(listed.begin(), listed.end());
      if (listed != preds_[BlockId(index)]) {
        return fault(BlockId(index), "its predecessors are not those whose edges lead to it");
      }
    }
    if (!preds_[Method::kEntry].empty()) return fault(Method::kEntry, "an edge leads to the entry");
    for (const BlockId block : cfg_.dominator_order()) TRY(check_instructions(block));
    for (const BlockId block : cfg_.dominator_order()) {
      for (const InstId id : method_.insts(block)) TRY(check_uses(id));
    }
    return {};
  }

 private:
  Error fault_at(InstId id, std::string_view what) const {
    return fault(method_[id].block, fmt::format("{} at `{}`", what, print(method_, id)));
  }

  Status check_edges(BlockId id) {
    const Block& block = method_[id];
    const Op terminator = method_[block.last].op;
    if (terminator < Op::kGoto) return fault(id, "it has no terminator");
    if (!has_right_successors(terminator, block.succs)) {
      return fault(id, "its edges do not suit its terminator");
    }
    for (const Edge& edge : block.succs) TRY(check_edge(id, edge.target, false));
    for (const CatchEdge& edge : block.catches) {
      TRY(check_edge(id, edge.target, true));
      if (!edge.type && &edge != &block.catches.back()) {
        return fault(id, "its catch-all is not last");
      }
    }
    return {};
  }

  Status check_edge(BlockId from, BlockId to, bool catches) {
    if (!method_[to].first) return fault(from, "an edge leads to an empty block");
    if (method_[to].is_handler != catches) {
      return fault(from, "catch edges, and no others, must lead to handlers");
    }
    if (preds_[to].empty() || preds_[to].back() != from) preds_[to].push_back(from);
    return {};
  }

  Status check_instructions(BlockId block) {
    const size_t parameters = block == Method::kEntry ? method_.parameter_count() : 0;
    const bool has_catches = !method_[block].catches.empty();
    InstId previous;
    uint32_t place = 0;
    for (const InstId id : method_.insts(block)) {
      const Inst& inst = method_[id];
      if (inst.op == Op::kRemoved || inst.block != block || inst.previous != previous ||
          !method_.may_have(inst.op) || (!inst.next && id != method_[block].last)) {
        return fault(block, "its list of instructions is broken");
      }
      if (!has_right_operands(method_, inst)) {
        return fault(block, fmt::format("`{}` has the wrong operands",
                                        inst.op == Op::kPhi ? "phi" : dex::info(inst.opcode).name));
      }
      if (place < parameters ? inst.op != Op::kParam || inst.ref != place : inst.op == Op::kParam) {
        return fault_at(id, "the entry must start with the parameters, in order,");
      }
      const bool follows_phis = !previous || method_[previous].op == Op::kPhi;
      if (inst.op == Op::kPhi && !follows_phis) return fault_at(id, "a phi is not at the head");
      if (inst.op == Op::kException && !(follows_phis && method_[block].is_handler)) {
        return fault_at(id, "it is not the start of a handler");
      }
      if (inst.op >= Op::kGoto && inst.next) return fault(block, "a terminator is not last");
      if (has_catches && inst.can_throw() && id != method_.thrower(block)) {
        return fault_at(id, "only the last instruction before catch edges may throw");
      }
      place_[id] = ++place;
      previous = id;
    }
    if (!has_catches) return {};
    const InstId thrower = method_.thrower(block);
    const Op terminator = method_[previous].op;
    if ((terminator != Op::kGoto && terminator != Op::kThrow) || !thrower ||
        !method_[thrower].can_throw()) {
      return fault(block, "its catch edges leave from nothing that can throw");
    }
    return {};
  }

  Status check_uses(InstId id) const {
    const Inst& user = method_[id];
    for (size_t index = 0; index < user.arg_count; ++index) {
      const InstId value = method_.arg(id, index);
      if (place_[value] == 0 || method_[value].kind == Kind::kVoid) {
        return fault_at(id, fmt::format("v{} is not a value of reachable code", value.index));
      }
      const BlockId home = method_[value].block;
      // A phi reads its operand on the edge.
      const bool is_phi = user.op == Op::kPhi;
      const BlockId where = is_phi ? method_[user.block].preds[index] : user.block;
      if (!cfg_.dominates(home, where) ||
          (home == where && !is_phi && place_[value] >= place_[id])) {
        return fault_at(id, fmt::format("v{} does not dominate its use", value.index));
      }
      if (home == where ? is_phi && method_[user.block].is_handler && method_.thrower(home) == value
                        : !cfg_.completes_before(value, where)) {
        return fault_at(id, fmt::format("v{} is used where it may have thrown", value.index));
      }
    }
    return {};
  }

  const Method& method_;
  Cfg& cfg_;
  IdVector<InstId, uint32_t> place_;  // In its block, from 1; 0 outside reachable code.
  IdVector<BlockId, std::vector<BlockId>> preds_;
};

}  // namespace

Status check_structure(const Method& method, Cfg& cfg) {
  return StructureChecker(method, cfg).run();
}

}  // namespace dexmill::ir
