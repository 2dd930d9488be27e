#include "passes/outlining/guidance.h"

#include <algorithm>

#include "passes/profiles/profiles.h"

namespace dexmill::passes::outlining {
namespace {

using ir::BlockId;

void lower_to(std::optional<float>& least, std::optional<float> value) {
  if (value && (!least || *value < *least)) least = value;
}

}  // namespace

Guidance::Guidance(const Context& cx, const Listing& listing) : cx_(cx), listing_(listing) {
  const std::string& sensitivity = *cx.options.perf_sensitivity;
  const bool has_profiles = cx.profiles != nullptr && *cx.options.use_method_profiles &&
                            cx.profiles->has_method_profiles();
  if (sensitivity == "never" || (sensitivity.ends_with("no-profiles") && has_profiles)) return;
  heat_of_sensitive_ = sensitivity.find("hot") != std::string::npos ? Heat::kHot : Heat::kWarm;
}

Guidance::Heat Guidance::heat_of(const Caller& caller) const {
  if (cx_.profiles == nullptr) return Heat::kWarm;
  Heat heat =
      cx_.profiles->is_perf_sensitive(caller.owner->type) ? heat_of_sensitive_ : Heat::kCold;
  if (!*cx_.options.use_method_profiles) return heat;
  for (const Interaction& interaction : cx_.profiles->interactions) {
    const MethodStats* row = interaction.row(caller.method->input_id());
    if (row == nullptr || row->appear100 < float(*cx_.options.appear_percent)) continue;
    if (row->calls > *cx_.options.hot_call_count) return Heat::kHot;
    if (row->calls >= *cx_.options.warm_call_count) heat = std::max(heat, Heat::kWarm);
  }
  return heat;
}

void Guidance::build_graph() {
  graph_.reset(cx_.symbols, {}, 0);
  for (size_t count = 0; count <= listing_.blocks().size(); ++count) graph_.add_block(0);
  graph_.add_edge(ir::Method::kEntry, node(0));
  for (uint32_t index = 0; index < listing_.blocks().size(); ++index) {
    const Run& block = listing_.blocks()[index];
    for (const uint32_t next : listing_.successors(block)) graph_.add_edge(node(index), node(next));
    uint32_t last_try = kNone;
    for (const Step& step : listing_.steps().subspan(block.first, block.end - block.first)) {
      if (step.covering == kNone || std::exchange(last_try, step.covering) == step.covering)
        continue;
      for (const dex::Catch& entry : listing_.code().tries[step.covering].catches) {
        graph_.add_edge(node(index), node(listing_.handler_block(entry)));
      }
    }
  }
  cfg_.find_loops();
}

void Guidance::find_hits(const Caller& caller) {
  hits_.assign(graph_.block_limit(), {});
  if (!lines_.read(listing_.code(), cx_.devices.min_sdk)) return;
  for (const Step& step : listing_.steps()) {
    if (!dex::can_throw(step.code.opcode)) continue;
    const std::optional<BlockStats> stats = cx_.profiles->peak_block(
        caller.method->input_id(), listing_.code().frames, lines_.input_line(step.pc));
    if (stats) lower_to(hits_[node(step.block)].own, stats->hits);
  }
  for (const BlockId block : cfg_.dominator_order().subspan(1)) {
    std::optional<float>& least = hits_[block].least = hits_[block].own;
    BlockId above = cfg_.dominator(block);
    for (; !cfg_.is_loop_header(block) && cfg_.loop_depth(above) > cfg_.loop_depth(block);
         above = cfg_.dominator(above)) {
      lower_to(least, hits_[above].own);
    }
    // A loop may run often however seldom it is entered, unless it never is.
    if (!cfg_.is_loop_header(block) || hits_[above].least == 0.0F) {
      lower_to(least, hits_[above].least);
    }
  }
}

void Guidance::permit_throw_paths() {
  for (size_t index = verdicts_.size(); index-- > 0;) {
    const Run& block = listing_.blocks()[index];
    const Step& last = listing_.steps()[block.end - 1];
    const std::span<const uint32_t> next = listing_.successors(block);
    const auto throws = [&](uint32_t other) { return verdicts_[other] == Verdict::kThrowPath; };
    // A method that does nothing but throw is as hot as its profile says.
    const bool only_throws = next.empty() ? last.op == ir::Op::kThrow && last.covering == kNone
                                          : std::ranges::all_of(next, throws);
    if (only_throws && index > 0 && !permits(verdicts_[index])) {
      verdicts_[index] = Verdict::kThrowPath;
    }
  }
}

std::span<const Verdict> Guidance::judge(const Caller& caller) {
  const Heat heat = heat_of(caller);
  verdicts_.assign(listing_.blocks().size(), Verdict::kCanOutline);
  if (heat == Heat::kCold || (heat == Heat::kWarm && !listing_.jumps_back())) return verdicts_;
  const auto most_hits = float(*cx_.options.block_profiles_hits);
  const bool uses_blocks = cx_.profiles != nullptr && most_hits >= 0;
  if (heat == Heat::kWarm || uses_blocks) build_graph();
  if (uses_blocks) find_hits(caller);

  const bool is_hot = heat == Heat::kHot;
  for (uint32_t block = 0; block < verdicts_.size(); ++block) {
    Verdict& verdict = verdicts_[block];
    if (!is_hot && cfg_.loop_depth(node(block)) == 0) continue;
    if (cx_.profiles == nullptr) {
      verdict = Verdict::kUnprofiledLoop;
    } else if (!uses_blocks) {
      verdict = is_hot ? Verdict::kHot : Verdict::kWarmLoop;
    } else if (const std::optional<float> hits = hits_[node(block)].least; !hits) {
      verdict = is_hot ? Verdict::kHotNoSourceBlocks : Verdict::kWarmLoopNoSourceBlocks;
    } else if (*hits > most_hits) {
      verdict = is_hot ? Verdict::kHotExceedsThresholds : Verdict::kWarmLoopExceedsThresholds;
    }
  }
  if (is_hot && !uses_blocks && *cx_.options.outline_throw_paths) permit_throw_paths();
  return verdicts_;
}

}  // namespace dexmill::passes::outlining
