// Emits the moves and constants that carry values to where they are needed.
#include <algorithm>

#include "ir/lower/emitter.h"

namespace dexmill::ir {

bool Emitter::is_same(InstId held, InstId value) const {
  return held == value ||
         (held && method_.is_const(value) && method_.is_const(held, method_[value].literal) &&
          method_[held].kind == method_[value].kind);
}

uint32_t Emitter::find_holder(InstId value, uint32_t limit) const {
  for (uint32_t reg = 0; reg < tracked_ && reg + words(value) <= limit; ++reg) {
    if (is_same(held_[reg], value)) return reg;
  }
  return kNoRegister;
}

void Emitter::note_write(uint32_t reg, InstId value) {
  const uint32_t last = reg + words(value) - 1;
  renamed_[reg] = renamed_[last] = 1;
  if (reg > 0 && reg <= tracked_ && held_[reg - 1] && words(held_[reg - 1]) == 2) {
    held_[reg - 1] = {};
  }
  if (last < tracked_) held_[last] = {};
  if (reg < tracked_) held_[reg] = value;
}

void Emitter::move(uint32_t to, uint32_t from, InstId value) {
  add({.opcode = shortest_move(method_[value].kind, 0, 0),
       .reg_count = 2,
       .regs = {uint16_t(to), uint16_t(from)}});
  note_write(to, value);
}

void Emitter::load_const(uint32_t to, InstId value) {
  uint32_t reg = to;
  if (to >= kByteRegisters) reg = scavenge(position_, words(value), kByteRegisters, kNoRegister);
  add({.opcode = method_[value].opcode,
       .reg_count = 1,
       .regs = {uint16_t(reg)},
       .literal = method_[value].literal});
  note_write(reg, value);
  if (reg != to) move(to, reg, value);
}

bool Emitter::prefers_load(InstId value, uint32_t to, uint32_t from) const {
  const Inst& def = method_[value];
  if (def.op != Op::kConst) return false;
  if (from == kNoRegister) return true;
  if (to >= kByteRegisters) return false;
  return (def.kind == Kind::kNarrow && devices_.read_index_early()) ||
         dex::info(shortest_const(def.kind, def.literal, to)).units <=
             dex::info(shortest_move(def.kind, to, from)).units;
}

void Emitter::load(uint32_t to, InstId value) {
  uint32_t from = assignment_.of(value);
  if (from == to || holds(to, value)) return;
  if (from >= kLowRegisters) {
    from = std::min(from, find_holder(value, from == kNoRegister ? kTracked : kLowRegisters));
  }
  if (prefers_load(value, to, from)) {
    load_const(to, value);
  } else {
    move(to, from, value);
  }
}

// A block starts with what all its predecessors agree on. A loop may come back with anything.
void Emitter::pass_on_contents(BlockId to) {
  if (cfg_.is_loop_header(to)) return;
  InstId* on_entry = &held_on_entry_[to.index * tracked_];
  if (std::exchange(has_entry_state_[to], 1) == 0) {
    std::copy_n(held_.begin(), tracked_, on_entry);
    return;
  }
  for (uint32_t reg = 0; reg < tracked_; ++reg) {
    if (on_entry[reg] && !holds(reg, on_entry[reg])) on_entry[reg] = {};
  }
}

void Emitter::emit_edges(BlockId block) {
  const std::vector<Edge>& succs = method_[block].succs;
  const uint32_t position = (*code_)[block].position;
  for (size_t index = 0; index < succs.size(); ++index) {
    const BlockId to = succs[index].target;
    if (edge_block_[to].first != block) {
      // The moves for a switch case stand before their target, the others after their branch.
      const bool is_case = index > 0 && method_[method_[block].last].op == Op::kSwitch;
      const uint32_t place = is_case ? (*code_)[to].position - 1 : position + (index == 0 ? 2 : 1);
      edge_block_[to] = {block, emit_edge(block, to, place)};
    }
    if (index == 0) {
      (*code_)[block].next = edge_block_[to].second;
    } else {
      (*code_)[block].branches.push_back({edge_block_[to].second, succs[index].key});
    }
  }
}

// Returns the block that the edge should lead to.
BlockId Emitter::emit_edge(BlockId from, BlockId to, uint32_t position) {
  copies_.clear();
  if (method_[method_[to].first].op == Op::kPhi) {
    const size_t index = method_.pred_index(to, from);
    for (const InstId phi : method_.phis(to)) {
      const InstId value = method_.arg(phi, index);
      const Copy copy{assignment_.of(phi), assignment_.of(value), value};
      if (copy.to != copy.from && !holds(copy.to, value)) copies_.push_back(copy);
    }
  }
  if (copies_.empty() || method_[method_[from].last].op == Op::kGoto) {
    emit_copies(live_.start(to));
    pass_on_contents(to);
    return to;
  }
  const std::array<InstId, kTracked> at_branch = held_;
  const BlockId on_edge = block_ = code_->add_block(position, from);
  (*code_)[on_edge].next = to;
  emit_copies(live_.start(to));
  pass_on_contents(to);
  held_ = at_branch;
  return on_edge;
}

bool Emitter::is_blocked(const Copy& copy) const {
  for (uint32_t reg = copy.to; reg < copy.to + words(copy.value); ++reg) {
    // A wide move reads both halves before it writes.
    const uint32_t own = reg - copy.from < words(copy.value) ? 1 : 0;
    if (readers_[reg] > own) return true;
  }
  return false;
}

// Performs `copies_` as if all at once. `position` is where their targets are live.
void Emitter::emit_copies(uint32_t position) {
  std::erase_if(copies_, [](const Copy& copy) { return copy.to == copy.from; });
  if (copies_.empty()) return;
  position_ = position;
  readers_.assign(assignment_.registers(), 0);
  const auto count_readers = [&](const Copy& copy, int change) {
    for (uint32_t word = 0; word < words(copy.value); ++word) readers_[copy.from + word] += change;
  };
  for (Copy& copy : copies_) {
    if (prefers_load(copy.value, copy.to, copy.from)) copy.from = kNoRegister;
    if (copy.from != kNoRegister) count_readers(copy, 1);
  }
  const auto is_move = [](const Copy& copy) { return copy.from != kNoRegister; };
  while (state_ != State::kFailed && std::ranges::any_of(copies_, is_move)) {
    const size_t done = std::erase_if(copies_, [&](const Copy& copy) {
      if (!is_move(copy) || is_blocked(copy)) return false;
      count_readers(copy, -1);
      move(copy.to, copy.from, copy.value);
      return true;
    });
    if (done > 0) continue;
    // A cycle: sets aside a value whose register another move is waiting for.
    const auto waited_for = std::ranges::find_if(copies_, [&](const Copy& source) {
      return is_move(source) && std::ranges::any_of(copies_, [&](const Copy& other) {
               return &other != &source && is_move(other) &&
                      other.to < source.from + words(source.value) &&
                      source.from < other.to + words(other.value);
             });
    });
    assignment_.occupancy().find_free(position, free_);
    for (const Copy& copy : copies_) free_.erase(copy.from, words(copy.value));
    const uint32_t spare = free_.find(words(waited_for->value), 0, kAllRegisters);
    if (spare == kNoRegister) {
      state_ = State::kFailed;
      return;
    }
    count_readers(*waited_for, -1);
    move(spare, std::exchange(waited_for->from, spare), waited_for->value);
    count_readers(*waited_for, 1);
  }
  claimed_.clear();
  for (const Copy& copy : copies_) load_const(copy.to, copy.value);
}

}  // namespace dexmill::ir
