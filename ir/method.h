// One method in SSA form. An instruction and the value that it defines share an id.
//
// Invariants, which `check_structure` tests:
// - A block is its phis, then other instructions, then one terminator. The entry block has no
//   predecessor and starts with the parameters.
// - A block with catch edges has exactly one instruction that can throw: its `throw`, or the one
//   before its `goto`. Handlers do not see that instruction's value.
// - Catch edges, and no others, lead to handler blocks. Only there can `move-exception` stand.
// - A block lists each predecessor once, however many edges lead from it, and a phi has one
//   operand for each, in the same order.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <span>
#include <utility>
#include <vector>

#include "formats/dex/lines.h"
#include "formats/dex/program.h"
#include "ir/op.h"
#include "support/id.h"

namespace dexmill::ir {

using InstId = Id<struct InstTag>;
using BlockId = Id<struct BlockTag>;

enum InstFlag : uint8_t {
  // No receiver or array is null, no divisor zero, no index or size out of range.
  kOperandsChecked = 1,
  // This cast only sharpens its operand's type, so the two may share a register.
  kCastInPlace = 2,
  // It stands for values that the input kept in other registers too.
  kMergedCopies = 4,
  // The verifier must not learn a type from this `instance-of`.
  kNoNarrowing = 8,
  // The class that it would initialize has been triggered on every path to it.
  kClassInitialized = 16,
};

struct Inst {
  Op op = Op::kRemoved;
  Opcode opcode = Opcode::kNop;
  Kind kind = Kind::kVoid;
  uint8_t flags = 0;
  uint32_t arg_count = 0;
  uint32_t first_arg = 0;
  BlockId block;
  InstId previous;
  InstId next;
  uint32_t line = dex::kNoLine;
  // A symbol's id, a parameter's position, or an index into Method::array_data.
  uint32_t ref = 0;
  // A constant's bits, sign-extended; a literal operand; or invoke-polymorphic's proto.
  int64_t literal = 0;

  bool can_throw() const { return dex::can_throw(opcode); }
  dex::TypeId type() const { return dex::TypeId(ref); }
  dex::FieldId field() const { return dex::FieldId(ref); }
  dex::MethodId callee() const { return dex::MethodId(ref); }
};
static_assert(sizeof(Inst) == 40);

// Whether two instructions do the same, given the same operands, and would show the same line.
inline bool same_operation(const Inst& left, const Inst& right) {
  return left.op == right.op && left.opcode == right.opcode && left.ref == right.ref &&
         left.literal == right.literal && (!left.can_throw() || left.line == right.line);
}

struct Edge {
  BlockId target;
  int32_t key = 0;  // Of a switch case.
};

struct CatchEdge {
  BlockId target;
  dex::TypeId type;  // "None" catches everything.
  friend bool operator==(const CatchEdge&, const CatchEdge&) = default;
};

struct Block {
  InstId first;
  InstId last;
  uint32_t position = 0;  // Blocks are laid out by this, then by id.
  bool is_handler = false;
  std::vector<BlockId> preds;
  // The first is where a `goto` leads, an `if` falls through, or a switch has no case.
  std::vector<Edge> succs;
  std::vector<CatchEdge> catches;
};

// Reusable: `reset` keeps the memory. Adding an instruction or a block invalidates references to
// others of its kind, and spans of operands.
class Method {
 public:
  class InstRange;

  void reset(const dex::Symbols& symbols, dex::MethodId id, uint32_t access_flags);

  const dex::Symbols& symbols() const { return *symbols_; }
  dex::MethodId id() const { return id_; }
  const dex::MethodRef& name() const { return symbols_->method(id_); }
  const dex::Proto& proto() const { return symbols_->proto(name().proto); }
  bool is_static() const { return (access_flags_ & dex::kAccStatic) != 0; }
  bool is_constructor() const { return !is_static() && symbols_->is_constructor(id_); }
  bool calls_constructor(InstId id) const {
    return insts_[id].opcode == Opcode::kInvokeDirect &&
           symbols_->is_constructor(insts_[id].callee());
  }
  // The receiver is parameter 0.
  size_t parameter_count() const { return proto().parameters.size() + (is_static() ? 0 : 1); }
  dex::TypeId parameter_type(uint32_t index) const;
  bool is_receiver(InstId id) const {
    return insts_[id].op == Op::kParam && insts_[id].ref == 0 && !is_static();
  }
  // The signature that a call's operands follow, after the receiver if it has one.
  const dex::Proto& call_proto(const Inst& call) const;
  static bool has_receiver(const Inst& call) {
    return call.opcode != Opcode::kInvokeStatic && call.opcode != Opcode::kInvokeCustom;
  }

  static constexpr BlockId kEntry{0};
  Inst& operator[](InstId id) { return insts_[id]; }
  const Inst& operator[](InstId id) const { return insts_[id]; }
  Block& operator[](BlockId id) { return blocks_[id]; }
  const Block& operator[](BlockId id) const { return blocks_[id]; }
  // Upper bounds on ids, for side tables.
  size_t inst_limit() const { return insts_.size(); }
  size_t block_limit() const { return block_count_; }
  // False proves that there is no such instruction.
  bool may_have(Op op) const { return (ops_seen_ >> unsigned(op) & 1) != 0; }
  // These rise with every change to the edges, and with every change at all.
  uint64_t edge_version() const { return edge_version_; }
  uint64_t version() const { return inst_version_ + edge_version_; }

  // The current instruction may be removed or moved while iterating.
  InstRange insts(BlockId block) const;
  InstRange phis(BlockId block) const;
  InstId first_after_phis(BlockId block) const;
  // The instruction that a block's catch edges leave from.
  InstId thrower(BlockId block) const;
  // Whether the block does nothing but go to another.
  bool only_jumps(BlockId block) const { return insts_[blocks_[block].first].op == Op::kGoto; }

  std::span<const InstId> args(InstId id) const {
    const Inst& inst = insts_[id];
    const std::span<InstId> operands(pool_.data() + inst.first_arg, inst.arg_count);
    for (InstId& operand : operands) operand = current(operand);
    return operands;
  }
  InstId arg(InstId id, size_t index) const { return current(pool_[insts_[id].first_arg + index]); }
  // What a value has been replaced by, or itself.
  InstId current(InstId value) const {
    return replacement_[value] ? follow_replacements(value) : value;
  }
  bool is_const(InstId value) const { return insts_[value].op == Op::kConst; }
  bool is_const(InstId value, int64_t bits) const {
    return is_const(value) && insts_[value].literal == bits;
  }

  // These make an instruction that is in no block yet.
  InstId make(const Inst& like, std::span<const InstId> operands);
  InstId make(Opcode opcode, std::initializer_list<InstId> operands = {});
  InstId make_const(Kind kind, int64_t bits);
  void append(BlockId block, InstId id);
  void insert_before(InstId position, InstId id);
  // A new phi at the head of `block`, whose operands the caller sets.
  InstId add_phi(BlockId block, Kind kind);
  void unlink(InstId id);
  // For a phi that is about to become something else.
  void move_below_phis(InstId id);

  void set_arg(InstId id, size_t index, InstId value);
  void set_args(InstId id, std::span<const InstId> operands);
  void set_args(InstId id, std::initializer_list<InstId> operands) {
    set_args(id, std::span(operands.begin(), operands.size()));
  }
  // Makes it another instruction in the same place, with the same uses. Catch edges go if it can
  // no longer throw.
  void rewrite(InstId id, Opcode opcode, std::initializer_list<InstId> operands);
  void rewrite_as_const(InstId id, int64_t bits);
  void rewrite_as_init_class(InstId id, dex::FieldId trigger);
  // Makes all that use the instruction use `value` instead.
  void forward_uses(InstId id, InstId value);
  // These take the block's catch edges with the instruction that they leave from.
  void remove(InstId id);
  void replace_with(InstId id, InstId value);

  // Control flow: see edges.cpp.
  BlockId add_block(uint32_t position);
  // If the target has phis, the caller then sets the last operand of each.
  void add_edge(BlockId from, BlockId to, int32_t key = 0);
  void add_catch(BlockId from, BlockId handler, dex::TypeId type);
  size_t pred_index(BlockId block, BlockId pred) const;
  bool has_edge(BlockId from, BlockId to) const;
  // Whether the phis of `to` get the same operands from two of its predecessors.
  bool passes_same_values(BlockId pred, BlockId other, BlockId to) const;
  // Replaces the terminator by a `goto` to one of the block's successors.
  void keep_only_edge(BlockId from, BlockId to);
  // Drops the switch cases for which `keep` is false at the same index.
  void keep_cases(BlockId from, const std::vector<bool>& keep);
  void drop_catches(BlockId from);
  // Sends the edges `from` -> `old_target` to `target`. Its phis get the operands that they have
  // for `like`, with any phi of `old_target` among them read as it is on coming from `from`.
  // `from` must not be a predecessor of `target` already, unless those operands agree.
  void redirect(BlockId from, BlockId old_target, BlockId target, BlockId like);
  // Puts a new block that only jumps on the edges `from` -> `to`.
  BlockId split_edge(BlockId from, BlockId to);
  // Moves `first` and all after it, with the block's edges, to a new block. The old one is left
  // without a terminator.
  BlockId split_before(InstId first);
  // Joins a block to its only successor, which has no other predecessor and no phis.
  void merge_with_successor(BlockId block);
  // Removes a block's instructions from `first` on, with the edges that leave from them.
  void truncate(InstId first);

  std::vector<std::span<const uint16_t>> array_data;  // Payloads of fill-array-data.
  uint32_t entry_line = dex::kNoLine;                 // Where a stack overflow is reported.

 private:
  InstId follow_replacements(InstId value) const;
  void note(Op op) {
    ops_seen_ |= uint64_t{1} << unsigned(op);
    ++inst_version_;
  }
  void release_catches_of(InstId id);
  void add_pred(BlockId block, BlockId pred);
  void drop_pred(BlockId block, BlockId pred);
  void take_edges(BlockId from, BlockId to);

  const dex::Symbols* symbols_ = nullptr;
  dex::MethodId id_;
  uint32_t access_flags_ = 0;
  IdVector<InstId, Inst> insts_;
  IdVector<BlockId, Block> blocks_;  // Those past `block_count_` are kept for their memory.
  size_t block_count_ = 0;
  // Operands catch up with replacements when they are read, so that no use lists are needed.
  mutable std::vector<InstId> pool_;
  mutable IdVector<InstId, InstId> replacement_;
  uint64_t ops_seen_ = 0;
  uint64_t inst_version_ = 0;
  uint64_t edge_version_ = 0;
  std::vector<BlockId> dropped_;
};

class Method::InstRange {
 public:
  struct End {};
  class Iterator {
   public:
    Iterator(const Method& method, InstId first, bool phis_only)
        : method_(method), next_(first), phis_only_(phis_only) {
      ++*this;
    }
    InstId operator*() const { return current_; }
    void operator++() {
      current_ = next_;
      if (!current_) return;
      next_ = method_[current_].next;
      if (phis_only_ && method_[current_].op != Op::kPhi) current_ = {};
    }
    bool operator!=(End) const { return bool(current_); }

   private:
    const Method& method_;
    InstId current_;
    InstId next_;
    bool phis_only_;
  };

  explicit InstRange(Iterator begin) : begin_(begin) {}
  Iterator begin() const { return begin_; }
  static End end() { return {}; }

 private:
  Iterator begin_;
};

inline Method::InstRange Method::insts(BlockId block) const {
  return InstRange({*this, blocks_[block].first, false});
}
inline Method::InstRange Method::phis(BlockId block) const {
  return InstRange({*this, blocks_[block].first, true});
}

}  // namespace dexmill::ir
