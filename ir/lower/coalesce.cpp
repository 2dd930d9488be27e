// Decides which values share a bundle.
#include <algorithm>

#include "ir/lower/bundles.h"
#include "ir/lower/machine.h"

namespace dexmill::ir {
namespace {

// How far back to look for another cast or copy that matters. Past it, a move is spent.
constexpr size_t kLookBack = 64;

}  // namespace

void Bundles::build(const Devices& devices) {
  first_copy_ = method_.inst_limit();
  do {
    live_.compute(devices);
    leader_.resize(method_.inst_limit());
    bundles_.resize(method_.inst_limit());
    pinned_ = {};
    for (const InstId value : live_.values()) {
      leader_[value] = value;
      bundles_[value] = {.param = method_[value].op == Op::kParam ? value : InstId(),
                         .is_const = method_.is_const(value)};
      if (method_.is_receiver(value) && devices.need_receiver_intact()) pinned_ = value;
    }
    merge_casts_in_place();
  } while (!merge_handler_phis());
  merge_copies();
  weigh(devices);
}

InstId Bundles::find(InstId value) {
  while (leader_[value] != value) value = leader_[value] = leader_[leader_[value]];
  return value;
}

void Bundles::merge(InstId left, InstId right) {
  if (live_[left].size() < live_[right].size()) std::swap(left, right);
  unite(live_[left], live_[right]);
  leader_[right] = left;
  bundles_[left].is_const = false;
  if (bundles_[right].param) bundles_[left].param = bundles_[right].param;
}

bool Bundles::try_merge(InstId left, InstId right) {
  left = find(left);
  right = find(right);
  if (left == right) return true;
  if (left == pinned_ || right == pinned_ || overlap(live_[left], live_[right])) return false;
  merge(left, right);
  return true;
}

// A cast in place shares its operand's register even while both are live. But it would take away
// the type from an earlier cast of the same operand, so that one must be dead by then.
void Bundles::merge_casts_in_place() {
  if (!method_.may_have(Op::kCheckCast)) return;
  casts_.clear();
  for (const InstId cast : live_.values()) {
    if ((method_[cast].flags & kCastInPlace) == 0) continue;
    const InstId operand = method_.arg(cast, 0);
    if (operand == pinned_ || method_.is_const(operand)) continue;
    // Until merged, `leader_` of a chosen cast is the first operand of its chain.
    const InstId origin = leader_[operand];
    const auto is_live_sibling = [&](InstId other) {
      return leader_[other] == origin && other != operand &&
             covers(live_[other], live_.read_position(cast) + 1);
    };
    if (casts_.size() > kLookBack * kLookBack || std::ranges::any_of(casts_, is_live_sibling)) {
      continue;
    }
    leader_[cast] = origin;
    casts_.push_back(cast);
  }
  for (const InstId cast : casts_) leader_[cast] = cast;
  for (const InstId cast : casts_) merge(find(method_.arg(cast, 0)), cast);
}

// Returns false if it had to change the method.
bool Bundles::merge_handler_phis() {
  if (!method_.may_have(Op::kPhi)) return true;
  handler_phis_.clear();
  for (const BlockId block : cfg_.order()) {
    if (!method_[block].is_handler) continue;
    for (const InstId phi : method_.phis(block)) handler_phis_.push_back(phi);
  }
  const auto is_added_copy = [&](InstId value) {
    return value.index >= first_copy_ && method_[value].op == Op::kMove;
  };
  // The added copies go first. They never overlap each other, so only the phi can be in their way.
  bool merged = true;
  for (const InstId phi : handler_phis_) {
    if (!std::ranges::all_of(method_.args(phi), [&](InstId value) {
          return !is_added_copy(value) || try_merge(phi, value);
        })) {
      unmerged_.emplace_back(phi, InstId());
      merged = false;
    }
  }
  for (const InstId phi : merged ? std::span(handler_phis_) : std::span<InstId>()) {
    for (const InstId value : method_.args(phi)) {
      if (!try_merge(phi, value)) unmerged_.emplace_back(phi, value);
    }
  }
  if (unmerged_.empty()) return true;
  std::sort(unmerged_.begin(), unmerged_.end());
  unmerged_.erase(std::unique(unmerged_.begin(), unmerged_.end()), unmerged_.end());
  for (const auto& [phi, value] : unmerged_) {
    if (value) {
      copy_before_throwers(phi, value);
    } else {
      isolate(phi);
    }
  }
  unmerged_.clear();
  return false;
}

// One copy serves a straight run of blocks that all pass the handler the same value.
void Bundles::copy_before_throwers(InstId phi, InstId value) {
  const BlockId handler = method_[phi].block;
  const std::vector<BlockId>& preds = method_[handler].preds;
  copy_in_.assign(method_.block_limit(), {});
  std::vector<uint32_t> edges;
  for (uint32_t index = 0; index < preds.size(); ++index) {
    copy_in_[preds[index]] = phi;  // Marks a block that passes something else.
    if (method_.arg(phi, index) == value) edges.push_back(index);
  }
  std::ranges::sort(edges, {}, [&](uint32_t index) { return cfg_.rank(preds[index]); });
  for (const uint32_t index : edges) {
    BlockId earlier = preds[index];
    InstId copy;
    for (size_t steps = 0; !copy && steps < kLookBack; ++steps) {
      if (method_[earlier].preds.size() != 1 || method_[earlier].is_handler) break;
      earlier = method_[earlier].preds[0];
      copy = copy_in_[earlier];
    }
    if (!copy || copy == phi) {
      copy = method_.make(shortest_move(method_[value].kind, 0, 0), {value});
      method_.insert_before(method_.thrower(preds[index]), copy);
    }
    copy_in_[preds[index]] = copy;
    method_.set_arg(phi, index, copy);
  }
}

// Makes the phi die at once, into a copy that takes over its uses.
void Bundles::isolate(InstId phi) {
  const BlockId handler = method_[phi].block;
  const InstId brief = method_.add_phi(handler, method_[phi].kind);
  method_.set_args(brief, method_.args(phi));
  method_.move_below_phis(phi);
  method_.rewrite(phi, shortest_move(method_[brief].kind, 0, 0), {brief});
}

// Constants go last: one that is left out costs no more than the move that it would have saved.
void Bundles::merge_copies() {
  for (const bool constants : {false, true}) {
    for (const InstId value : live_.values()) {
      const Op op = method_[value].op;
      if (op != Op::kPhi && op != Op::kMove && op != Op::kCheckCast) continue;
      for (const InstId operand : method_.args(value)) {
        if (method_.is_const(operand) == constants) try_merge(value, operand);
      }
    }
    if (!method_.may_have(Op::kConst)) break;
  }
}

}  // namespace dexmill::ir
