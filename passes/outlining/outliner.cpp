#include "passes/outlining/outliner.h"

#include <algorithm>

#include "passes/outlining/caller_rewriter.h"
#include "passes/outlining/holders.h"

namespace dexmill::passes::outlining {
namespace {

constexpr size_t kCallersPerTask = 256;

std::vector<Caller> list_callers(const Context& cx, dex::Program& program) {
  std::vector<Caller> callers;
  for (uint32_t file = *cx.options.outline_from_primary_dex ? 0 : 1; file < program.files.size();
       ++file) {
    for (const dex::Class& owner : program.files[file].classes) {
      const linking::TypeNode& node = cx.hierarchy().node(owner.type);
      if (node.origin != linking::Origin::kApp || node.has_copies ||
          is_throwable(cx.hierarchy(), owner.type)) {
        continue;
      }
      for (dex::Method& method : owner.methods) {
        if (method.code != nullptr && !cx.pins.has(method.id, kCodeKept) &&
            !cx.pins.has(method.id, kFramesCounted) && !cx.facts.must_leave_alone(owner, method)) {
          callers.push_back({&method, &owner, file});
        }
      }
    }
  }
  return callers;
}

// A caller with its replacements.
struct Edit {
  uint32_t caller = 0;
  std::vector<Replacement> replacements;
  const dex::Code* code = nullptr;
};

std::vector<Edit> list_edits(const Search& search, std::span<const Choice> choices,
                             std::span<const Outline> outlines) {
  std::vector<std::pair<const Site*, const Outline*>> all;
  for (size_t index = 0; index < choices.size(); ++index) {
    if (!outlines[index].id) continue;
    for (const Site* site : choices[index].sites) all.emplace_back(site, &outlines[index]);
  }
  std::ranges::sort(all, {}, [](const auto& each) { return each.first->first; });
  std::vector<Edit> edits;
  for (const auto& [site, outline] : all) {
    if (edits.empty() || edits.back().caller != site->caller) edits.push_back({site->caller});
    const uint32_t base = search.first_steps[site->caller];
    edits.back().replacements.push_back({site->first - base, site->end - base, outline});
  }
  return edits;
}

class Outliner {
 public:
  Outliner(const Context& cx, dex::Program& program, OutlinePass& counts,
           const ParallelFor& parallel_for)
      : cx_(cx),
        program_(program),
        counts_(counts),
        parallel_for_(parallel_for),
        callers_(list_callers(cx, program)) {}

  void run() {
    const Search search = find_sites(cx_, callers_, parallel_for_);
    count_verdicts(search);
    const std::vector<Choice> choices = choose_outlines(cx_, callers_, search, parallel_for_);
    outlines_.resize(choices.size());
    const std::vector<Holder> holders =
        deal_to_holders(cx_, callers_, choices, program_.symbols, outlines_);
    edits_ = list_edits(search, choices, outlines_);
    build_bodies();
    for_each_edit([&](Edit& edit, CallerRewriter& rewriter, BodyBuilder&, Arena& arena) {
      rewriter.open(callers_[edit.caller]);
      edit.code = rewriter.rewrite(edit.replacements, arena);
    });
    commit(holders);
  }

 private:
  template <class Work>
  void for_each_edit(Work work) {
    const size_t first_arena = program_.arenas.size();
    const size_t tasks = (edits_.size() + kCallersPerTask - 1) / kCallersPerTask;
    for (size_t task = 0; task < tasks; ++task)
      program_.arenas.push_back(std::make_unique<Arena>());
    parallel_for_(tasks, [&](size_t task) {
      CallerRewriter rewriter(cx_);
      BodyBuilder builder(cx_);
      const size_t end = std::min(edits_.size(), (task + 1) * kCallersPerTask);
      for (size_t index = task * kCallersPerTask; index < end; ++index) {
        work(edits_[index], rewriter, builder, *program_.arenas[first_arena + task]);
      }
    });
  }

  // Each from the first of its sites.
  void build_bodies() {
    std::vector<const Replacement*> models(outlines_.size());
    for (const Edit& edit : edits_) {
      for (const Replacement& each : edit.replacements) {
        if (models[position_of(each)] == nullptr) models[position_of(each)] = &each;
      }
    }
    for_each_edit([&](Edit& edit, CallerRewriter& rewriter, BodyBuilder& builder, Arena& arena) {
      bool is_open = false;
      for (const Replacement& each : edit.replacements) {
        if (models[position_of(each)] != &each) continue;
        if (!std::exchange(is_open, true)) rewriter.open(callers_[edit.caller]);
        builder.build(rewriter.trace(each.first, each.end).sequence(), rewriter.oracle(), arena,
                      outlines_[position_of(each)]);
      }
    });
  }

  size_t position_of(const Replacement& each) const { return each.outline - outlines_.data(); }

  void commit(std::span<const Holder> holders) {
    std::vector<bool> is_called(outlines_.size());
    for (const Edit& edit : edits_) {
      ++(edit.code != nullptr ? counts_.methods_changed : counts_.methods_refused).total;
      if (edit.code == nullptr) continue;
      const dex::Code*& code = callers_[edit.caller].method->code;
      counts_.bytes_saved.total += 2 * (std::ssize(code->units) - std::ssize(edit.code->units));
      code = edit.code;
      for (const Replacement& each : edit.replacements) {
        is_called[position_of(each)] = true;
        counts_.call_sites.total += each.outline->code != nullptr;
      }
    }
    for (size_t index = 0; index < outlines_.size(); ++index) {
      Outline& outline = outlines_[index];
      counts_.outlines_refused.total += outline.id && outline.code == nullptr;
      if (!is_called[index]) outline.code = nullptr;
      counts_.outlines.total += outline.code != nullptr;
    }
    Arena& arena = *program_.arenas.emplace_back(std::make_unique<Arena>());
    for (const Holder& holder : holders) {
      const int64_t bytes = add_holder(holder, outlines_, program_, arena);
      counts_.bytes_saved.total -= bytes;
      counts_.classes.total += bytes > 0;
    }
  }

  void count_verdicts(const Search& search) {
    const std::array<Counter*, kVerdicts> counters = {&counts_.can_outline,
                                                      &counts_.hot,
                                                      &counts_.hot_no_source_blocks,
                                                      &counts_.hot_exceeds_thresholds,
                                                      &counts_.warm_loop,
                                                      &counts_.warm_loop_no_source_blocks,
                                                      &counts_.warm_loop_exceeds_thresholds,
                                                      &counts_.unprofiled_loop,
                                                      &counts_.throw_path};
    for (size_t verdict = 0; verdict < kVerdicts; ++verdict) {
      counters[verdict]->total += search.verdicts[verdict];
    }
  }

  const Context& cx_;
  dex::Program& program_;
  OutlinePass& counts_;
  const ParallelFor& parallel_for_;
  const std::vector<Caller> callers_;
  std::vector<Outline> outlines_;
  std::vector<Edit> edits_;
};

}  // namespace

void outline_program(const Context& cx, dex::Program& program, OutlinePass& counts,
                     const ParallelFor& parallel_for) {
  Outliner(cx, program, counts, parallel_for).run();
}

}  // namespace dexmill::passes::outlining
