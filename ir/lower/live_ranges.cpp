#include "ir/lower/live_ranges.h"

#include <algorithm>

#include "ir/lower/machine.h"
#include "support/check.h"

namespace dexmill::ir {
namespace {

bool intersects(const Ranges& ranges, Range probe) {
  const auto first = std::ranges::upper_bound(ranges, probe.from, {}, &Range::to);
  return first != ranges.end() && first->from < probe.to;
}

void extend(Ranges& ranges, Range range) {
  if (!ranges.empty() && ranges.back().to == range.from) {
    ranges.back().to = range.to;
  } else {
    ranges.push_back(range);
  }
}

}  // namespace

bool covers(const Ranges& ranges, uint32_t position) {
  return intersects(ranges, {position, position + 1});
}

bool overlap(const Ranges& left, const Ranges& right) {
  if (left.size() > right.size()) return overlap(right, left);
  return std::ranges::any_of(left, [&](Range range) { return intersects(right, range); });
}

// Merges from the back, so that adding a late range to a long list costs little.
void unite(Ranges& into, const Ranges& other) {
  size_t mine = into.size();
  size_t theirs = other.size();
  into.resize(mine + theirs);
  while (theirs > 0) {
    const size_t slot = mine + theirs - 1;
    const bool take_mine = mine > 0 && into[mine - 1].from > other[theirs - 1].from;
    into[slot] = take_mine ? into[--mine] : other[--theirs];
  }
  size_t last = mine > 0 ? mine - 1 : 0;
  for (size_t next = last + 1; next < into.size(); ++next) {
    if (into[next].from <= into[last].to) {
      into[last].to = std::max(into[last].to, into[next].to);
    } else {
      into[++last] = into[next];
    }
  }
  into.resize(std::min(into.size(), last + 1));
}

void LiveRanges::compute(const Devices& devices) {
  number_and_collect_uses();
  if (ranges_.size() < method_.inst_limit()) ranges_.resize(method_.inst_limit());
  // The result of a call needs a register only if it is used.
  std::erase_if(values_, [&](InstId value) {
    return takes_argument_list(method_[value]) && uses(value).empty();
  });
  for (const InstId value : values_) compute_ranges(value, devices);
}

void LiveRanges::number_and_collect_uses() {
  const std::span<const BlockId> blocks = cfg_.order();
  position_.resize(method_.inst_limit());
  spans_.assign(method_.block_limit(), {});
  first_use_.assign(method_.inst_limit() + 2, 0);
  values_.clear();
  uint32_t position = 0;
  for (const BlockId block : blocks) {
    spans_[block].from = position;
    position += 2;
    for (const InstId id : method_.insts(block)) {
      const Inst& inst = method_[id];
      if (inst.kind != Kind::kVoid) values_.push_back(id);
      for (const InstId operand : method_.args(id)) ++first_use_[operand.index + 2];
      if (inst.op == Op::kPhi || inst.op == Op::kParam) continue;
      position_[id] = position;
      position += 2;
    }
    spans_[block].to = position;
  }
  position_limit_ = position;
  // Shifted by one, so that filling leaves each count where the next value's uses start.
  for (size_t index = 2; index < first_use_.size(); ++index) {
    first_use_[index] += first_use_[index - 1];
  }
  uses_.resize(first_use_.back());
  for (const BlockId block : blocks) {
    for (const InstId id : method_.insts(block)) {
      uint32_t index = 0;
      for (const InstId operand : method_.args(id)) {
        uses_[first_use_[operand.index + 1]++] = {id, index++};
      }
    }
  }
}

uint32_t LiveRanges::leaves_at(BlockId from, BlockId to) const {
  return method_[to].is_handler ? position_[method_.thrower(from)] + 1 : spans_[from].to;
}

void LiveRanges::compute_ranges(InstId value, const Devices& devices) {
  const Inst& def = method_[value];
  const bool at_start = def.op == Op::kPhi || def.op == Op::kParam;
  Range at_home{at_start ? spans_[def.block].from : position_[value] + 1, 0};
  at_home.to = at_home.from + 1;
  live_in_.clear();
  const auto live_until = [&](BlockId block, uint32_t position) {
    BlockSpan& span = spans_[block];
    if (block == def.block) {
      at_home.to = std::max(at_home.to, position);
    } else if (std::exchange(span.visitor, value) == value) {
      span.live_to = std::max(span.live_to, position);
    } else {
      span.live_to = position;
      live_in_.push_back(block);
    }
  };
  for (const Use& use : uses(value)) {
    const Inst& user = method_[use.user];
    if (user.op == Op::kPhi) {
      const BlockId pred = method_[user.block].preds[use.operand];
      live_until(pred, leaves_at(pred, user.block));
    } else {
      const bool past_write = result_avoids_operand(user, use.operand, devices);
      live_until(user.block, position_[use.user] + (past_write ? 2 : 1));
    }
  }
  for (size_t next = 0; next < live_in_.size(); ++next) {
    const BlockId block = live_in_[next];
    DEXMILL_CHECK(block != Method::kEntry);
    for (const BlockId pred : method_[block].preds) live_until(pred, leaves_at(pred, block));
  }
  std::ranges::sort(live_in_, {}, [&](BlockId block) { return spans_[block].from; });
  Ranges& ranges = ranges_[value];
  ranges.assign(1, at_home);
  for (const BlockId block : live_in_) extend(ranges, {spans_[block].from, spans_[block].live_to});
}

}  // namespace dexmill::ir
