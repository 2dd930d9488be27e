#include "ir/lower/assignment.h"

#include <algorithm>
#include <array>

#include "ir/lower/machine.h"

namespace dexmill::ir {
namespace {

// In the half code units of Bundle::benefit.
constexpr int32_t kNearMove = 2;
constexpr int32_t kFarMove = 4;
// Positions for which holding a low register costs others about half a code unit.
constexpr uint32_t kCrowding = 24;
constexpr int32_t kImpossible = INT32_MAX;

}  // namespace

bool Assignment::assign(Frame frame) {
  frame_ = frame;
  if (is_roomy()) bundles_.weigh_for_low_registers();
  occupancy_.reset(bundles_.live().position_limit(), frame.registers);
  register_.assign(method_.inst_limit(), kNoRegister);
  place_parameters();
  if (!bundles_.range_calls().empty()) window_.resize(method_.inst_limit());
  last_window_ = kNoRegister;
  for (const InstId call : bundles_.range_calls()) {
    if (!place_window(call)) return false;
  }
  order_bundles();
  return std::ranges::all_of(order_, [&](InstId bundle) { return place(bundle); });
}

void Assignment::put(InstId bundle, uint32_t reg) {
  register_[bundle] = reg;
  occupancy_.set(bundles_.ranges(bundle), reg, words(bundle), true);
}

// A parameter keeps the register that it arrives in. One that is out of reach there may get a low
// register instead, at the price of a move on entry.
void Assignment::place_parameters() {
  arrives_in_.resize(method_.parameter_count());
  first_parameter_ = frame_.registers;
  for (size_t index = arrives_in_.size(); index-- > 0;) {
    first_parameter_ -= width(kind_of(method_.symbols().letter(method_.parameter_type(index))));
    arrives_in_[index] = first_parameter_;
  }
  for (const InstId param : method_.insts(Method::kEntry)) {
    if (method_[param].op != Op::kParam) break;
    const InstId bundle = bundles_.of(param);
    const uint32_t home = arrives_in(param);
    put(bundle, home);
    if (bundle == bundles_.pinned()) {
      const Range everywhere{0, bundles_.live().position_limit()};
      occupancy_.set({&everywhere, 1}, home, 1, true);
    }
    if (home + words(bundle) > kLowRegisters && bundles_[bundle].benefit > kFarMove) {
      register_[bundle] = kNoRegister;
    }
  }
}

void Assignment::find_free(InstId bundle, RegisterSet& free) const {
  occupancy_.find_free(bundles_.ranges(bundle), free);
  for (uint32_t index = bundles_[bundle].first_tie; index != UINT32_MAX;) {
    const Tie& tie = bundles_.tie(index);
    index = tie.next;
    const uint32_t other = register_[tie.other];
    if (tie.weight != 0 || other == kNoRegister) continue;
    if (other > 0) free.erase(other - 1, 1);
    free.erase(other + 2, 1);
  }
}

// What is lost, against an ordinary placement, by putting a bundle in an argument's slot.
int32_t Assignment::cost_in_slot(InstId bundle, uint32_t slot) const {
  if (!is_roomy()) return 0;
  const int32_t gain_if_low =
      int32_t(bundles_[bundle].benefit) - int32_t(bundles_[bundle].length / kCrowding);
  return std::max(0, slot + words(bundle) <= kLowRegisters ? -gain_if_low : gain_if_low);
}

bool Assignment::stays_in(const Argument& argument, uint32_t slot) const {
  const InstId bundle = argument.bundle;
  if (register_[bundle] != kNoRegister) return register_[bundle] == slot;
  const InstId param = bundles_[bundle].param;
  if (param && arrives_in(param) == slot) return argument.movable;
  return argument.movable && !param && argument.free.has(slot, words(bundle)) &&
         cost_in_slot(bundle, slot) <= kFarMove;
}

int32_t Assignment::window_cost(uint32_t base, size_t count) const {
  // Neighbouring calls often pass the same values, which are then still in their slots.
  int32_t cost = base == last_window_ ? 0 : 1;
  for (const Argument& argument : std::span(arguments_).first(count)) {
    const uint32_t slot = base + argument.offset;
    const InstId bundle = argument.bundle;
    if (stays_in(argument, slot)) {
      if (register_[bundle] == kNoRegister) cost += cost_in_slot(bundle, slot);
    } else if (!free_.has(slot, words(bundle))) {
      return kImpossible;
    } else {
      const bool near = slot < kLowRegisters && !(is_roomy() && bundles_[bundle].param);
      cost += near ? kNearMove + (is_roomy() ? 1 : 0) : kFarMove;
    }
  }
  return cost;
}

bool Assignment::place_window(InstId call) {
  const std::span<const InstId> args = method_.args(call);
  if (arguments_.size() < args.size()) arguments_.resize(args.size());
  uint32_t length = 0;
  for (size_t index = 0; index < args.size(); ++index) {
    Argument& argument = arguments_[index];
    const InstId bundle = argument.bundle = bundles_.of(args[index]);
    argument.offset = std::exchange(length, length + words(bundle));
    argument.movable = register_[bundle] == kNoRegister && !bundles_[bundle].is_const &&
                       std::none_of(&arguments_[0], &argument, [&](const Argument& earlier) {
                         return earlier.bundle == bundle;
                       });
    if (argument.movable) find_free(bundle, argument.free);
  }
  const uint32_t position = bundles_.live().read_position(call);
  occupancy_.find_free(position, free_);
  uint32_t best = kNoRegister;
  int32_t best_cost = kImpossible;
  for (uint32_t base = frame_.high_windows ? kLowRegisters : 0; base + length <= frame_.registers;
       ++base) {
    const int32_t cost = window_cost(base, args.size());
    if (cost < best_cost) {
      best = base;
      best_cost = cost;
    }
  }
  if (best == kNoRegister) return false;
  for (const Argument& argument : std::span(arguments_).first(args.size())) {
    if (stays_in(argument, best + argument.offset)) put(argument.bundle, best + argument.offset);
  }
  last_window_ = window_[call] = best;
  reserve_window(call);
  return true;
}

void Assignment::reserve_window(InstId call) {
  const uint32_t position = bundles_.live().read_position(call);
  const Range at_call{position, position + 1};
  occupancy_.set({&at_call, 1}, window_[call], argument_words(method_, call), true);
}

// Where all registers are alike, program order packs best, with constants taking what is left.
// Otherwise the low ones go to those that gain most for the time that they hold them.
void Assignment::order_bundles() {
  order_.clear();
  for (const bool constants : {false, true}) {
    for (const InstId bundle : bundles_.all()) {
      const Bundle& info = bundles_[bundle];
      if (info.is_const == constants && !info.floats && register_[bundle] == kNoRegister) {
        order_.push_back(bundle);
      }
    }
  }
  if (!is_roomy()) return;
  const auto density = [&](InstId bundle) {
    const Bundle& info = bundles_[bundle];
    const uint32_t net = info.benefit - (info.param ? kFarMove : 0);
    return float(net) / float((info.length + kCrowding) * words(bundle));
  };
  std::ranges::sort(order_, [&](InstId left, InstId right) {
    return std::pair(-density(left), left) < std::pair(-density(right), right);
  });
}

// Prefers the register of a bundle that it is tied to, then that of one tied to that in turn.
uint32_t Assignment::choose(InstId bundle, uint32_t from, uint32_t limit) {
  constexpr int kMaxTies = 8;
  uint32_t best = free_.find(words(bundle), from, limit);
  if (best == kNoRegister || from >= kLowRegisters || bundles_[bundle].first_tie == UINT32_MAX) {
    return best;
  }
  std::array<uint32_t, kLowRegisters> score{};
  const auto each_tie = [&](InstId of, const auto& visit) {
    uint32_t index = bundles_[of].first_tie;
    for (int seen = 0; index != UINT32_MAX && seen < kMaxTies; ++seen) {
      const Tie& tie = bundles_.tie(index);
      index = tie.next;
      if (tie.weight != 0) visit(tie.other, register_[tie.other]);
    }
  };
  each_tie(bundle, [&](InstId other, uint32_t reg) {
    if (reg < kLowRegisters) score[reg] += 4;
    if (reg != kNoRegister) return;
    each_tie(other, [&](InstId, uint32_t further) {
      if (further < kLowRegisters) score[further] += 1;
    });
  });
  for (uint32_t reg = best + 1; reg + words(bundle) <= kLowRegisters; ++reg) {
    if (score[reg] > score[best] && free_.has(reg, words(bundle))) best = reg;
  }
  return best;
}

bool Assignment::place(InstId bundle) {
  const Bundle& info = bundles_[bundle];
  find_free(bundle, free_);
  uint32_t reg = kNoRegister;
  if (!is_roomy() || info.benefit > 0) reg = choose(bundle, 0, kLowRegisters);
  if (reg == kNoRegister && info.param) reg = arrives_in(info.param);
  if (reg == kNoRegister && info.is_const) {
    if (info.byte_uses > 1) reg = choose(bundle, kLowRegisters, kByteRegisters);
    if (reg == kNoRegister) return true;
  }
  if (reg == kNoRegister) reg = choose(bundle, kLowRegisters, kAllRegisters);
  if (reg == kNoRegister) reg = free_.find(words(bundle), 0, kAllRegisters);
  if (reg == kNoRegister) return false;
  put(bundle, reg);
  return true;
}

bool Assignment::evict(uint32_t position, uint32_t limit, InstId user) {
  bundles_.weigh_for_low_registers();
  const auto is_spared = [&](InstId bundle) {
    return std::ranges::any_of(method_.args(user),
                               [&](InstId operand) { return bundles_.of(operand) == bundle; });
  };
  order_.clear();
  for (const InstId bundle : bundles_.all()) {
    if (register_[bundle] < limit && covers(bundles_.ranges(bundle), position) &&
        !is_spared(bundle)) {
      order_.push_back(bundle);
    }
  }
  std::ranges::sort(order_, {}, [&](InstId id) { return std::pair(bundles_[id].benefit, id); });
  for (const InstId bundle : order_) {
    const Bundle& info = bundles_[bundle];
    const uint32_t old = register_[bundle];
    uint32_t reg = kNoRegister;
    if (info.param && arrives_in(info.param) == old) continue;
    if (info.param) {
      reg = arrives_in(info.param);
    } else if (!info.is_const) {
      find_free(bundle, free_);
      reg = free_.find(words(bundle), limit, kAllRegisters);
      if (reg == kNoRegister) continue;
    }
    occupancy_.set(bundles_.ranges(bundle), old, words(bundle), false);
    // It may have lived in a call's window, which will now be filled by a move.
    for (const InstId call : bundles_.range_calls()) reserve_window(call);
    register_[bundle] = kNoRegister;
    if (reg != kNoRegister) put(bundle, reg);
    return true;
  }
  return false;
}

}  // namespace dexmill::ir
