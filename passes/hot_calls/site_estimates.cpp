#include "passes/hot_calls/site_estimates.h"

#include <algorithm>
#include <boost/unordered/unordered_flat_map.hpp>
#include <cmath>

#include "passes/hot_calls/features.h"
#include "passes/hot_calls/guards.h"

namespace dexmill::passes {
namespace {

using ir::BlockId;

constexpr double kTurnsOfALoop = 12;
constexpr uint32_t kDeepestLoop = 3;
constexpr double kOnOneBranch = 0.4;
constexpr double kOnTheWayToAThrow = 0.001;
constexpr size_t kMaxTargets = 16;  // The hottest of a selector.
constexpr int kFittingRounds = 12;

class Estimator {
 public:
  explicit Estimator(const HotCallsInput& input)
      : input_(input), graph_(input.graph), calls_(graph_.size()) {}

  std::vector<SiteEstimate> run() {
    index_targets();
    for (uint32_t caller = 0; caller < graph_.size(); ++caller) add_caller(caller);
    for (int round = 0; round < kFittingRounds; ++round) fit();
    return single_out();
  }

 private:
  // A site's estimates are adjacent.
  struct Row {
    const CallSite* site = nullptr;
    size_t first = 0;
    size_t end = 0;
    double most = 0;
  };

  double calls_of(dex::MethodId input) const { return input_.profiles.peak(input).calls; }

  void index_targets() {
    for (uint32_t number = 0; number < graph_.size(); ++number) {
      const dex::Method& method = *graph_[number].method;
      calls_[number] = calls_of(method.input_id());
      if (calls_[number] > 0 && linking::is_virtual(method.flags)) {
        targets_[graph_.selector_of(method.id)].push_back(number);
      }
    }
    for (auto& [selector, targets] : targets_) {
      std::ranges::stable_sort(targets, std::greater(),
                               [&](uint32_t each) { return calls_[each]; });
      targets.resize(std::min(targets.size(), kMaxTargets));
    }
  }

  bool may_reach_hot_code(const CallSite& site) const {
    return site.callee != kNoMethod ? calls_[site.callee] > 0
                                    : targets_.contains(graph_.selector_of(site.reference));
  }

  // Finds the blocks from which the method can return without catching an exception.
  void find_normal_blocks() {
    const ir::Method& method = shape_.method;
    returns_.clear();
    for (const BlockId block : shape_.cfg.order()) {
      if (method[method[block].last].op == ir::Op::kReturn) returns_.push_back(block);
    }
    is_normal_.assign(method.block_limit(), returns_.empty());
    std::vector<BlockId> pending = returns_;
    while (!pending.empty()) {
      const BlockId block = pending.back();
      pending.pop_back();
      if (std::exchange(is_normal_[block], true) || method[block].is_handler) continue;
      pending.insert(pending.end(), method[block].preds.begin(), method[block].preds.end());
    }
    for (const BlockId block : shape_.cfg.dominator_order().subspan(1)) {
      is_normal_[block] &= !method[block].is_handler && is_normal_[shape_.cfg.dominator(block)];
    }
    every_return_ = returns_.empty() ? ir::Method::kEntry : returns_[0];
    for (const BlockId block : returns_) {
      if (is_normal_[block]) every_return_ = shape_.cfg.common_dominator(every_return_, block);
    }
  }

  // How often the code runs that a call was part of in the input.
  double runs_of(const dex::Method& caller, uint32_t pc) const {
    const auto after = std::ranges::upper_bound(lines_, pc, {}, &dex::LineEntry::pc);
    const double own = calls_of(caller.input_id());
    if (after == lines_.begin() || !dex::is_frame_line(after[-1].line)) return own;
    return calls_of(caller.code->frames[after[-1].line - dex::kFirstFrameLine].method);
  }

  void add_caller(uint32_t caller) {
    const dex::Method& source = *graph_[caller].method;
    const std::span<const CallSite> sites = graph_.sites(caller);
    if (calls_[caller] == 0 ||
        std::ranges::none_of(sites,
                             [&](const CallSite& site) { return may_reach_hot_code(site); }) ||
        !shape_.load(input_.program.symbols, source)) {
      return;
    }
    find_normal_blocks();
    lines_.clear();
    if (!source.code->frames.empty()) dex::decode_lines(*source.code, lines_);
    for (const CallSite& site : sites) {
      const auto decoded =
          std::ranges::lower_bound(shape_.lifter.decoded(), site.pc, {}, &ir::Lifter::Decoded::pc);
      if (decoded->lifted && may_reach_hot_code(site)) add_site(caller, site, decoded->lifted);
    }
  }

  void add_site(uint32_t caller, const CallSite& site, ir::InstId call) {
    const ir::Method& method = shape_.method;
    const BlockId block = method[call].block;
    const uint32_t depth = std::min(shape_.cfg.loop_depth(block), kDeepestLoop);
    const double runs = runs_of(*graph_[caller].method, site.pc);
    double weight =
        std::pow(kTurnsOfALoop, depth) * (depth > 0 ? runs : std::min(runs, calls_[caller]));
    if (!is_normal_[block]) weight *= kOnTheWayToAThrow;
    if (!shape_.cfg.dominates(block, every_return_)) weight *= kOnOneBranch;
    if (weight == 0) return;
    const bool is_bounded = depth == 0 || !is_normal_[block];
    Row row{&site, estimates_.size(), 0, is_bounded ? weight / kOnOneBranch : INFINITY};
    if (depth == 0) row.most = std::min(row.most, calls_[caller]);
    if (site.callee != kNoMethod) {
      estimates_.push_back({{caller, site.pc, site.callee}, weight});
    } else if (method[call].arg_count > 0) {
      const dex::TypeId named = method.is_receiver(method.arg(call, 0))
                                    ? graph_[caller].owner->type
                                    : method.symbols().method(site.reference).owner;
      for (const uint32_t target : targets_.at(graph_.selector_of(site.reference))) {
        const dex::TypeId holder = graph_[target].owner->type;
        if (graph_.hierarchy().inherits(holder, named) ||
            graph_.hierarchy().inherits(named, holder)) {
          estimates_.push_back({{caller, site.pc, target}, weight, 1, true});
        }
      }
    }
    row.end = estimates_.size();
    rows_.push_back(row);
  }

  std::span<SiteEstimate> estimates_of(const Row& row) {
    return std::span(estimates_).subspan(row.first, row.end - row.first);
  }

  // Scales each callee's sites to its count, and then each site to what it can have run.
  void fit() {
    std::vector<double> dealt(graph_.size());
    for (const SiteEstimate& each : estimates_) dealt[each.site.callee] += each.calls;
    for (SiteEstimate& each : estimates_) {
      if (each.calls > 0) each.calls *= calls_[each.site.callee] / dealt[each.site.callee];
    }
    for (const Row& row : rows_) {
      double sum = 0;
      for (const SiteEstimate& each : estimates_of(row)) sum += each.calls;
      for (SiteEstimate& each : estimates_of(row)) {
        each.share = sum > 0 ? each.calls / sum : 0;
        each.calls = each.share * std::min(sum, row.most);
      }
    }
  }

  std::vector<SiteEstimate> single_out() {
    boost::unordered_flat_set<uint64_t> selectors;
    for (const auto& [selector, targets] : targets_) selectors.insert(selector);
    const Guards guards(input_.program, graph_, input_.world, selectors);
    std::vector<SiteEstimate> found;
    for (const Row& row : rows_) {
      for (const SiteEstimate& each : estimates_of(row)) {
        const Guard guard =
            each.needs_guard ? guards.needed_for(*row.site, each.site.callee) : Guard::kInstanceOf;
        if (guard == Guard::kImpossible) continue;
        found.push_back(each);
        found.back().site.needs_exact_guard = guard == Guard::kExactClass;
      }
    }
    return found;
  }

  const HotCallsInput& input_;
  const CallGraph& graph_;
  std::vector<double> calls_;
  boost::unordered_flat_map<uint64_t, std::vector<uint32_t>> targets_;  // By selector.
  std::vector<SiteEstimate> estimates_;
  std::vector<Row> rows_;

  // Of the caller in hand.
  Shape shape_;
  std::vector<dex::LineEntry> lines_;
  std::vector<BlockId> returns_;
  IdVector<BlockId, uint8_t> is_normal_;
  BlockId every_return_;
};

}  // namespace

std::vector<SiteEstimate> estimate_sites(const HotCallsInput& input) {
  return Estimator(input).run();
}

}  // namespace dexmill::passes
