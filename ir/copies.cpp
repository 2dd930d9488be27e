#include "ir/copies.h"

#include <algorithm>

namespace dexmill::ir {

InstId Origins::operator[](InstId value) {
  InstId origin = value;
  while (source_[origin]) origin = source_[origin];
  while (value != origin) value = std::exchange(source_[value], origin);
  return origin;
}

void Origins::compute(const Method& method, std::span<const BlockId> blocks, Through through) {
  source_.assign(method.inst_limit(), {});
  copies_.clear();
  phis_.clear();
  const auto allows = [&](Through what, Op op) {
    return (int(through) & int(what)) != 0 && method.may_have(op);
  };
  const bool moves = allows(Through::kMoves, Op::kMove);
  const bool casts = allows(Through::kCasts, Op::kCheckCast);
  for (const BlockId block : blocks) {
    for (const InstId id : moves || casts ? method.insts(block) : method.phis(block)) {
      const Op op = method[id].op;
      if (op == Op::kPhi) {
        phis_.push_back(id);
      } else if ((moves && op == Op::kMove) || (casts && op == Op::kCheckCast)) {
        source_[id] = method.arg(id, 0);
        copies_.push_back(id);
      }
    }
  }
  const auto is_copy = [&](InstId phi) {
    InstId only;
    for (const InstId operand : method.args(phi)) {
      const InstId origin = (*this)[operand];
      if (origin == phi || origin == only) continue;
      if (only) return false;
      only = origin;
    }
    if (!only) return false;
    source_[phi] = only;
    copies_.push_back(phi);
    return true;
  };
  while (std::erase_if(phis_, is_copy) > 0) {
  }
}

void remove_copies(Method& method, std::span<const BlockId> blocks, Through through,
                   Origins& origins) {
  origins.compute(method, blocks, through);
  for (const InstId copy : origins.copies()) method.replace_with(copy, origins[copy]);
}

void infer_phi_kinds(Method& method, std::span<const BlockId> blocks) {
  if (!method.may_have(Op::kPhi)) return;
  for (bool changed = true; changed;) {
    changed = false;
    for (const BlockId block : blocks) {
      for (const InstId phi : method.phis(block)) {
        if (method[phi].kind != Kind::kNarrow) continue;
        for (const InstId operand : method.args(phi)) {
          if (method[operand].kind == Kind::kNarrow) continue;
          method[phi].kind = method[operand].kind;
          changed = true;
        }
      }
    }
  }
}

}  // namespace dexmill::ir
