#include "passes/profiles/profiles.h"

#include <algorithm>

namespace dexmill::passes {
namespace {

void raise_to(std::optional<BlockStats>& peak, const std::optional<BlockStats>& other) {
  if (!other) return;
  const BlockStats known = peak.value_or(*other);
  peak = {std::max(known.hits, other->hits), std::max(known.appear100, other->appear100)};
}

void lower_to(std::optional<BlockStats>& least, const std::optional<BlockStats>& other) {
  if (!other) return;
  const BlockStats known = least.value_or(*other);
  least = {std::min(known.hits, other->hits), std::min(known.appear100, other->appear100)};
}

MethodStats peak_of(std::span<const Interaction> interactions, dex::MethodId method,
                    bool measured_only) {
  MethodStats peak;
  for (const Interaction& interaction : interactions) {
    const MethodStats* row = interaction.row(method);
    if (row == nullptr || (measured_only && !interaction.is_measured())) continue;
    peak = {std::max(peak.calls, row->calls), std::max(peak.appear100, row->appear100),
            std::max(peak.rank100, row->rank100)};
  }
  return peak;
}

}  // namespace

void Interaction::add_row(dex::MethodId input, const MethodStats& stats) {
  if (row(input) != nullptr) return;
  if (input.index >= row_of_.size()) row_of_.resize(input.index + 1);
  methods_.push_back(input);
  rows_.push_back(stats);
  row_of_[input] = rows_.size();
}

void Interaction::add_blocks(dex::MethodId input, std::vector<BlockSpan> spans) {
  blocks_.emplace(input.index, std::move(spans));
}

std::optional<BlockStats> Interaction::without_blocks(dex::MethodId input) const {
  const MethodStats* stats = row(input);
  if (stats == nullptr || !has_blocks()) return std::nullopt;
  return BlockStats{1, stats->appear100};
}

std::optional<BlockStats> Interaction::block_at_offset(dex::MethodId input,
                                                       uint32_t input_pc) const {
  const auto found = blocks_.find(input.index);
  if (found == blocks_.end()) return without_blocks(input);
  const auto after = std::ranges::upper_bound(found->second, input_pc, {}, &BlockSpan::pc);
  return after == found->second.begin() ? std::nullopt : after[-1].stats;
}

std::optional<BlockStats> Interaction::block_at_line(dex::MethodId input,
                                                     uint32_t input_line) const {
  const auto found = blocks_.find(input.index);
  if (found == blocks_.end()) return without_blocks(input);
  std::optional<BlockStats> peak;
  for (const BlockSpan& span : found->second) {
    if (span.line == input_line) raise_to(peak, span.stats);
  }
  return peak;
}

std::optional<BlockStats> Interaction::block(dex::MethodId input,
                                             std::span<const dex::Frame> frames,
                                             uint32_t line) const {
  std::optional<BlockStats> least;
  while (line >= dex::kFirstFrameLine && line - dex::kFirstFrameLine < frames.size()) {
    const dex::Frame& frame = frames[line - dex::kFirstFrameLine];
    if (frame.what == dex::Frame::Is::kInlined) {
      lower_to(least, block_at_line(frame.method, frame.line));
    }
    line = frame.caller;
  }
  lower_to(least, block_at_line(input, line));
  return least;
}

const Interaction* Profiles::find(std::string_view name) const {
  auto found = std::ranges::find(interactions, name, &Interaction::name);
  if (found == interactions.end() && name == "ColdStart") {
    found = std::ranges::find(interactions, std::string_view(), &Interaction::name);
  }
  return found == interactions.end() ? nullptr : &*found;
}

bool Profiles::has_method_profiles() const {
  return std::ranges::any_of(interactions,
                             [](const Interaction& each) { return !each.methods().empty(); });
}

bool Profiles::has_call_counts() const {
  return std::ranges::any_of(interactions, [](const Interaction& each) {
    return each.is_measured() && !each.methods().empty();
  });
}

bool Profiles::has_block_profiles() const {
  return std::ranges::any_of(interactions, &Interaction::has_blocks);
}

MethodStats Profiles::peak(dex::MethodId input) const {
  return peak_of(interactions, input, false);
}

MethodStats Profiles::measured_peak(dex::MethodId input) const {
  return peak_of(interactions, input, true);
}

std::optional<BlockStats> Profiles::peak_block(dex::MethodId input,
                                               std::span<const dex::Frame> frames,
                                               uint32_t line) const {
  std::optional<BlockStats> peak;
  for (const Interaction& interaction : interactions) {
    raise_to(peak, interaction.block(input, frames, line));
  }
  return peak;
}

}  // namespace dexmill::passes
