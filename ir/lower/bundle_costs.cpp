// Works out what each bundle wants of a register. Gains are in half code units.
#include <algorithm>

#include "ir/lower/bundles.h"
#include "ir/lower/machine.h"

namespace dexmill::ir {
namespace {

constexpr uint32_t kUnit = 2;
constexpr uint32_t kFarMove = 2 * kUnit;

uint32_t const_units(const Inst& constant) {
  return dex::info(shortest_const(constant.kind, constant.literal, 0)).units;
}

}  // namespace

void Bundles::weigh(const Devices& devices) {
  cfg_.find_loops();
  all_.clear();
  ties_.clear();
  range_calls_.clear();
  for (const InstId value : live_.values()) {
    leader_[value] = find(value);
    if (leader_[value] == value) all_.push_back(value);
  }
  for (const BlockId block : cfg_.order()) {
    for (const InstId id : method_.insts(block)) {
      if (method_[id].arg_count > 2 && takes_argument_list(method_[id]) &&
          argument_words(method_, id) > kMaxListedWords) {
        range_calls_.push_back(id);
      }
    }
  }
  for (const InstId value : live_.values()) add_ties(value, devices);
  for (const InstId bundle : all_) {
    bundles_[bundle].floats = bundles_[bundle].is_const && should_float(bundle, devices);
  }
  measure_pressure();
  weighed_uses_ = false;
}

void Bundles::weigh_for_low_registers() {
  if (std::exchange(weighed_uses_, true)) return;
  for (const InstId value : live_.values()) weigh_uses(value);
}

bool Bundles::is_copied_anyway(InstId user) const {
  const Inst& inst = method_[user];
  return inst.op == Op::kPhi || inst.op == Op::kMove ||
         (inst.arg_count > 2 && takes_argument_list(inst) &&
          argument_words(method_, user) > kMaxListedWords);
}

void Bundles::weigh_uses(InstId value) {
  Bundle& bundle = bundles_[leader_[value]];
  const Inst& def = method_[value];
  if (bundle.is_const) {
    // Without a register it is loaded again for each use, though neighbours share a load.
    uint32_t loads = 0;
    for (const LiveRanges::Use& use : live_.uses(value)) {
      if (is_copied_anyway(use.user)) continue;
      const Inst& user = method_[use.user];
      loads += cfg_.loop_depth(user.block) > cfg_.loop_depth(def.block) ? 2 : 1;
      if (operand_limit(user) == kByteRegisters) ++bundle.byte_uses;
    }
    bundle.benefit = std::max(loads, 1U) * const_units(def) - const_units(def) + 1;
    return;
  }
  const auto gain = [&](InstId id, uint32_t limit) -> uint32_t {
    const Inst& inst = method_[id];
    if (inst.op == Op::kPhi || inst.op == Op::kMove) return 0;
    if (limit == kLowRegisters) {
      const bool free_range = takes_argument_list(inst) && inst.arg_count == 1;
      if (free_range) return 0;
      return is_copied_anyway(id) ? 0 : kFarMove + cfg_.loop_depth(inst.block);
    }
    if (inst.op == Op::kConst) return const_units(inst) == 1 ? kUnit : 0;
    return inst.op == Op::kBinary && inst.arg_count == 2 ? 1 : 0;
  };
  if (def.op != Op::kParam) bundle.benefit += gain(value, result_limit(def));
  for (const LiveRanges::Use& use : live_.uses(value)) {
    const Inst& user = method_[use.user];
    bundle.benefit += gain(use.user, operand_limit(user));
    const bool is_copy = user.op == Op::kPhi || user.op == Op::kMove || user.op == Op::kCheckCast;
    if (is_copy && leader_[use.user] != leader_[value]) {
      bundle.benefit += 1;
      bundles_[leader_[use.user]].benefit += 1;
    }
  }
}

void Bundles::add_tie(InstId left, InstId right, uint32_t weight) {
  left = leader_[left];
  right = leader_[right];
  if (left == right) return;
  for (int side = 0; side < 2; ++side) {
    ties_.push_back({right, weight, std::exchange(bundles_[left].first_tie, ties_.size())});
    std::swap(left, right);
  }
}

void Bundles::add_ties(InstId value, const Devices& devices) {
  const Inst& inst = method_[value];
  if (inst.op != Op::kBinary || inst.arg_count != 2) return;
  const std::span<const InstId> args = method_.args(value);
  add_tie(value, args[0], 1);
  if (is_commutative(inst.opcode)) add_tie(value, args[1], 1);
  if (!forbids_half_overlap(inst.opcode, devices)) return;
  for (const InstId operand : args) add_tie(value, operand, 0);
}

bool Bundles::should_float(InstId constant, const Devices& devices) const {
  const Inst& def = method_[constant];
  const std::span<const LiveRanges::Use> uses = live_.uses(constant);
  if (const_units(def) > 2 && uses.size() > 1) return false;
  uint32_t direct_uses = 0;
  for (const LiveRanges::Use& use : uses) {
    if (is_copied_anyway(use.user)) continue;
    const Inst& user = method_[use.user];
    const bool is_index =
        (user.op == Op::kArrayGet || user.op == Op::kArrayPut) && use.operand == 1;
    const bool sinks = user.block != def.block;
    if (++direct_uses > 1 || cfg_.loop_depth(user.block) > cfg_.loop_depth(def.block) ||
        (is_index && sinks && devices.read_index_early())) {
      return false;
    }
  }
  return true;
}

void Bundles::measure_pressure() {
  pressure_steps_.assign(live_.position_limit() + 1, 0);
  total_length_ = 0;
  for (const InstId id : all_) {
    Bundle& bundle = bundles_[id];
    const auto words = int32_t(bundle.is_const ? 0 : width(method_[id].kind));
    for (const Range& range : live_[id]) {
      bundle.length += range.to - range.from;
      pressure_steps_[range.from] += words;
      pressure_steps_[range.to] -= words;
    }
    total_length_ += bundle.length;
  }
  int32_t live = 0;
  pressure_ = 0;
  for (const int32_t step : pressure_steps_) pressure_ = std::max<int32_t>(pressure_, live += step);
}

}  // namespace dexmill::ir
