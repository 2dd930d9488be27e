#include "ir/register_values.h"

#include <algorithm>

namespace dexmill::ir {

void RegisterValues::reset(uint32_t registers) {
  registers_ = registers;
  held_.assign(method_.block_limit() * registers, {});
  incomplete_.clear();
}

void RegisterValues::enter(BlockId block, const Cfg& cfg) {
  const std::vector<BlockId>& preds = method_[block].preds;
  if (preds.empty() || cfg.is_loop_header(block)) return;
  InstId* held = row(block);
  std::copy_n(row(preds[0]), registers_, held);
  if (preds.size() == 1) return;
  for (const BlockId pred : std::span(preds).subspan(1)) {
    const InstId* other = row(pred);
    for (uint32_t reg = 0; reg < registers_; ++reg) {
      held[reg] = held[reg] == other[reg] ? held[reg] : InstId();
    }
  }
  // The upper halves of different values only look alike.
  for (uint32_t reg = 1; reg < registers_; ++reg) {
    if (held[reg] == kUpperHalf && !held[reg - 1]) held[reg] = {};
  }
}

void RegisterValues::write(BlockId block, uint32_t reg, InstId value) {
  const uint32_t words = width(method_[value].kind);
  if (reg + words > registers_) throw InvalidCode{"it writes a register outside the frame"};
  InstId* held = row(block);
  if (held[reg] == kUpperHalf && held[reg - 1].index < kBrokenPair.index &&
      method_[held[reg - 1]].kind == Kind::kWide) {
    held[reg - 1] = kBrokenPair;
  }
  held[reg] = value;
  if (words == 2) held[reg + 1] = kUpperHalf;
}

InstId RegisterValues::known(BlockId block, uint32_t reg, bool wide) {
  const InstId* held = row(block);
  const InstId value = held[reg];
  if (!value && !(wide && held[reg + 1])) return {};
  if (value.index >= kBrokenPair.index || (method_[value].kind == Kind::kWide) != wide) {
    throw InvalidCode{"it reads a register pair as one register, or the reverse"};
  }
  return value;
}

InstId RegisterValues::read(BlockId block, uint32_t reg, bool wide) {
  if (reg + (wide ? 2 : 1) > registers_) throw InvalidCode{"it reads a register outside the frame"};
  BlockId source = block;
  InstId value = known(source, reg, wide);
  while (!value && method_[source].preds.size() == 1) {
    source = method_[source].preds[0];
    value = known(source, reg, wide);
  }
  if (!value) {
    if (source == Method::kEntry) throw InvalidCode{"it reads a register that may not be set"};
    value = method_.add_phi(source, wide ? Kind::kWide : Kind::kNarrow);
    incomplete_.emplace_back(value, reg);
    write(source, reg, value);
  }
  for (; block != source; block = method_[block].preds[0]) {
    row(block)[reg] = value;
    if (wide) row(block)[reg + 1] = kUpperHalf;
  }
  return value;
}

void RegisterValues::complete_phis() {
  while (!incomplete_.empty()) {
    const auto [phi, reg] = incomplete_.back();
    incomplete_.pop_back();
    const std::vector<BlockId>& preds = method_[method_[phi].block].preds;
    for (size_t index = 0; index < preds.size(); ++index) {
      method_.set_arg(phi, index, read(preds[index], reg, method_[phi].kind == Kind::kWide));
    }
  }
}

}  // namespace dexmill::ir
