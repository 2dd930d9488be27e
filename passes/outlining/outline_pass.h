// The options and metrics of `outline`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct OutlinePass final : Pass {
  static constexpr std::string_view kName = "outline";
  static constexpr std::string_view kHelp =
      "Moves repeated sequences of instructions into shared methods.";

  Status prepare() override;

  Option<int64_t> min_insns_size{this, "min_insns_size", 2,
                                 "The fewest instructions in a sequence."};
  Option<int64_t> max_insns_size{this, "max_insns_size", 128,
                                 "The most instructions in a sequence."};
  Option<int64_t> max_args{this, "max_args", 12, "The most argument words that an outline takes."};
  Option<int64_t> savings_threshold{this, "savings_threshold", 1,
                                    "The fewest code units that an outline saves, all costs paid."};
  Option<int64_t> max_outlined_methods_per_class{this, "max_outlined_methods_per_class", 100,
                                                 "The most outlines in one new class."};
  Option<bool> reuse_across_dexes{this, "reuse_outlined_methods_across_dexes", true,
                                  "Call outlines that are in other DEX files."};
  Option<bool> outline_from_primary_dex{this, "outline_from_primary_dex", true,
                                        "Take sequences from the first DEX file too."};
  Option<bool> weigh_compression{this, "weigh_compression", true,
                                 "Leave repeats that compress better than their calls would."};

  Option<bool> use_method_profiles{this, "use_method_profiles", true,
                                   "Spare the methods that profiles show to be hot or warm."};
  Option<double> appear_percent{this, "method_profiles_appear_percent", 1.0,
                                "The least appear100 of a hot or warm method."};
  Option<double> hot_call_count{this, "method_profiles_hot_call_count", 10.0,
                                "A method with more calls is hot."};
  Option<double> warm_call_count{this, "method_profiles_warm_call_count", 1.0,
                                 "A method with at least as many calls is warm."};
  Option<double> block_profiles_hits{
      this, "block_profiles_hits", -1.0,
      "In hot methods and warm loops, outline blocks with at most these hits. Negative for none."};
  Option<std::string> perf_sensitivity{
      this, "perf_sensitivity", "always-hot",
      "How startup and coldstart classes count: `never`, `always-warm`, `always-hot`, "
      "`warm-when-no-profiles` or `hot-when-no-profiles`."};
  Option<bool> outline_throw_paths{this, "outline_throw_paths", true,
                                   "Take code that can only end in `throw` for cold anywhere."};

  Counter bytes_saved{this, "bytes_saved", "Bytes of DEX saved, all costs paid."};
  Counter outlines{this, "outlines", "Methods made."};
  Counter classes{this, "classes", "Classes made to hold them."};
  Counter call_sites{this, "call_sites", "Sequences replaced by a call."};
  Counter methods_changed{this, "methods_changed", "Methods that call an outline."};
  Counter outlines_refused{this, "outlines_refused", "Outlines dropped since they failed a check."};
  Counter methods_refused{this, "methods_refused",
                          "Methods that kept their code since the new code failed a check."};

  // In the order of outlining::Verdict. Each counts runs of blocks that execute together.
  Counter can_outline{this, "can_outline", "Runs that are cold enough."};
  Counter hot{this, "hot", "Runs in a hot method."};
  Counter hot_no_source_blocks{this, "hot_no_source_blocks",
                               "Runs in a hot method that have no block profile."};
  Counter hot_exceeds_thresholds{this, "hot_exceeds_thresholds",
                                 "Runs in a hot method that have too many hits."};
  Counter warm_loop{this, "warm_loop", "Runs in a loop of a warm method."};
  Counter warm_loop_no_source_blocks{this, "warm_loop_no_source_blocks",
                                     "Runs in a warm loop that have no block profile."};
  Counter warm_loop_exceeds_thresholds{this, "warm_loop_exceeds_thresholds",
                                       "Runs in a warm loop that have too many hits."};
  Counter unprofiled_loop{this, "unprofiled_loop", "Runs in a loop, in a job with no profile."};
  Counter throw_path{this, "throw_path", "Runs in a hot method that may go since they throw."};
};

}  // namespace dexmill::passes
