// The options and metrics of `inline-hot`. Most have the names that PerfMethodInlinePass gives
// them.
#pragma once

#include <limits>
#include <string>

#include "formats/config/forest.h"
#include "passes/declarations.h"

namespace dexmill::passes {

struct HotCallsPass final : Pass {
  static constexpr std::string_view kName = "inline-hot";
  static constexpr std::string_view kHelp =
      "Chooses, by a profile, the calls that `inline` replaces for speed.";

  enum class Policy : uint8_t { kBudget, kForest, kCallerList, kMethodProfiles };

  Status prepare() override;

  Option<std::string> decision_mode{
      this, "decision_mode", "budget",
      "`budget`, `forest`, `caller-list` or `method-profiles`. Empty is the first of the last "
      "three that has its file."};
  Option<bool> log_decisions{this, "log_decisions", false,
                             "Put each decision, with its features, in the report."};
  Option<std::string> forest_text{this, "forest", "", "The text of `random_forest_file`."};
  Option<double> accept_threshold{this, "accept_threshold", 0,
                                  "Unless 0, what the forest's votes must add up to."};
  Option<bool> accept_over{this, "accept_over", true, "Accept from that sum up, not down."};
  Option<std::string> interactions{
      this, "interactions", "",
      "Those that the forest's checks look at, with commas; empty for all."};
  Option<double> min_hits{this, "min_hits", std::numeric_limits<float>::min(),
                          "The calls that caller and callee need. Negative for no check."};
  Option<double> min_appear{this, "min_appear", 1, "Likewise their appear100."};
  Option<double> min_block_hits{this, "min_block_hits", -1, "Likewise the hits of a call's block."};
  Option<double> min_block_appear{this, "min_block_appear", -1, "Likewise its appear100."};
  Option<bool> break_chains{this, "break_chains", true,
                            "Inline nothing into a callee that the forest accepts."};
  Option<int64_t> top_count{this, "exp_force_top_x_entries", 0,
                            "Accept any pair among this many most-called methods."};
  Option<double> top_appear{this, "exp_force_top_x_entries_min_appear100", -1,
                            "Count only methods with this appear100 among them."};
  Option<int64_t> top_size{this, "exp_force_top_x_entries_min_callee_size", 0,
                           "Force only callees of this many instructions or more."};
  Option<std::string> caller_list{this, "caller_list", "", "The text of `caller_list_file`."};
  Option<bool> caller_list_prefix{this, "caller_list_prefix", false,
                                  "Its entries are spelled as `shop.Cart.total`."};
  Option<double> listed_hits{this, "caller_list_callee_min_hits", 1,
                             "The calls that a listed caller's callee needs."};
  Option<double> listed_appear{this, "caller_list_callee_min_appear", 1, "Likewise its appear100."};

  Counter pairs{this, "pgi_inline_choices", "Pairs of caller and callee that were judged."};
  Counter accepted_pairs{this, "pgi_inline_choices_accepted", "Those accepted."};
  Counter sites{this, "pgi_inline_callsite_choices", "Call sites that were judged."};
  Counter accepted_sites{this, "pgi_inline_callsite_choices_accepted", "Those accepted."};
  Counter used_forest{this, "pgi_use_random_forest", "1 if that policy ran."};
  Counter used_list{this, "pgi_use_caller_list", "1 if that policy ran."};
  Counter interaction_count{this, "pgi_interactions", "Interactions that the policy looked at."};
  Counter list_size{this, "caller_list_size", "Listed callers that were found."};
  Counter listed_hits_100{this, "caller_list_callee_min_hits_100", "The option, times 100."};
  Counter listed_appear_100{this, "caller_list_callee_min_appear_100", "The option, times 100."};
  Counter top_count_used{this, "exp_force_top_x_entries", "The option."};
  Counter top_size_used{this, "exp_force_top_x_entries_min_callee_size", "The option."};
  Counter budget_bytes{this, "budget_bytes", "What --speed-budget comes to."};
  Counter spent_bytes{this, "spent_bytes", "The estimated growth from the accepted sites."};
  Counter saved_calls{this, "estimated_calls_saved", "The calls estimated at those sites."};

  Policy policy = Policy::kBudget;
  config::Forest forest;
};

}  // namespace dexmill::passes
