// Conditional constant propagation over SSA, with ranges and nullness.
//
// It is optimistic, as Wegman and Zadeck's is: a block counts as unreachable, and a phi as having
// no value, until an edge that can be taken says otherwise. It walks the dominator tree, so that
// what a branch or a dereference has shown of a value holds in all the blocks below.
#pragma once

#include <vector>

#include "passes/local/interval.h"
#include "passes/pass.h"

namespace dexmill::passes {

class ValueAnalysis {
 public:
  // Coming from `from`, the branch that is all of `through` goes to `to`.
  struct Shortcut {
    ir::BlockId from;
    ir::BlockId through;
    ir::BlockId to;
  };

  // False if it found no fixed point within its budget.
  bool run(const ir::Method& method, PassContext& cx);

  bool is_reached(ir::BlockId block) const { return blocks_[block].reached; }
  bool can_take(ir::BlockId block, size_t edge) const {
    return can_take_[blocks_[block].first_edge + edge] != 0;
  }
  // The instruction of the block that always throws, if any.
  ir::InstId certain_failure(ir::BlockId block) const { return blocks_[block].failure; }
  // Where it is defined.
  const Interval& of(ir::InstId value) const { return values_[value].at_definition; }
  // What kOperandsChecked promises.
  bool operands_checked(ir::InstId id) const { return values_[id].operands_checked; }
  const std::vector<Shortcut>& shortcuts() const { return shortcuts_; }

 private:
  struct ValueState {
    Interval at_definition;
    Interval here;
    bool operands_checked = false;
  };
  struct BlockState {
    bool reached = false;
    uint32_t first_edge = 0;
    ir::InstId failure;
  };
  struct Scope {
    ir::BlockId block;
    size_t first_undo = 0;
  };

  void visit(ir::BlockId block);
  bool visit_inst(ir::InstId id);
  Interval result_of(ir::InstId id);
  Interval result_of_load(ir::InstId id);
  Interval result_from_outside(ir::InstId id);
  bool check_operands(ir::InstId id);
  void assume_completed(ir::InstId id);
  template <class Visit>
  void each_dereferenced(ir::InstId id, const Visit& visit);
  void leave(ir::BlockId block);
  bool may_take(ir::BlockId block, size_t edge);
  void assume_edge(ir::BlockId from, size_t edge);
  void flow(ir::BlockId from, ir::BlockId to);
  void find_shortcut(ir::BlockId from, ir::BlockId through);

  ir::InstId uncast(ir::InstId value) const;
  const Interval& here(ir::InstId value) const { return values_[uncast(value)].here; }
  void narrow(ir::InstId value, const Interval& to);
  void undo_to(size_t size);

  const ir::Method* method_ = nullptr;
  PassContext* cx_ = nullptr;
  IdVector<ir::InstId, ValueState> values_;
  IdVector<ir::BlockId, BlockState> blocks_;
  std::vector<uint8_t> can_take_;
  std::vector<std::pair<ir::InstId, Interval>> undo_;
  std::vector<Scope> scopes_;
  std::vector<Shortcut> shortcuts_;
  IdVector<ir::BlockId, ir::BlockId> flowed_from_;
  IdVector<ir::BlockId, uint32_t> only_edge_;  // By which its last-visited predecessor reaches it.
  bool loop_changed_ = false;
};

}  // namespace dexmill::passes
