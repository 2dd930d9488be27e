#include "passes/config/redex_table.h"

#include <fmt/format.h>

#include "passes/config/plan.h"

namespace dexmill::passes {
namespace {

using List = std::vector<std::string>;

std::vector<RedexOption> shrinker_options() {
  return {
      {"run_const_prop", true, "Propagate constants, nullness and ranges.", {"const-prop"}},
      {"run_cse", true, "Reuse computations, loads and pure calls.", {"cse"}},
      {"run_copy_prop",
       true,
       "Remove copies and repeated constants.",
       {"copy-prop", "share-constants"}},
      {"run_local_dce", true, "Remove unused results.", {"local-dce"}},
      {"run_dedup_blocks", true, "Merge equal blocks and tails.", {"dedup-blocks"}},
      {"run_branch_prefix_hoisting",
       true,
       "Hoist what all of a branch's targets start with.",
       {"hoist-prefixes"}},
      {"run_reg_alloc", false, "Use the thorough register allocator."},
      {"run_fast_reg_alloc", false,
       "Use the fast register allocator, unless run_reg_alloc is set."},
      {"reg_alloc_random_forest", std::string(),
       "A file with the forest that picks the methods for run_reg_alloc. The others get the fast "
       "allocator."},
      {"compute_pure_methods", true, "Infer which of the app's methods have no side effects."},
      {"analyze_constructors", false,
       "Trust that nothing but constructors writes final fields, and find the constant ones."},
  };
}

std::vector<RedexPass> make_passes() {
  return {
      {std::string(kShrinkerPass), {}, "", shrinker_options()},
      {"BranchPrefixHoistingPass", {"hoist-prefixes"}},
      {"CommonSubexpressionEliminationPass",
       {"cse"},
       "",
       {{"debug", false}, {"runtime_assertions", false}}},
      {"ConstantPropagationPass",
       {"const-prop"},
       "",
       {{"remove_dead_switch", true}, {"replace_moves_with_consts", true}}},
      {"CopyPropagationPass",
       {"copy-prop", "share-constants"},
       "",
       {{"debug", false},
        {"eliminate_const_classes", true},
        {"eliminate_const_literals", false},
        {"eliminate_const_literals_with_same_type_demands", true},
        {"eliminate_const_strings", true},
        {"replace_with_representative", true},
        {"static_finals", true},
        {"wide_registers", true}}},
      {"DedupBlocksPass",
       {"dedup-blocks"},
       "",
       {{"block_split_min_opcode_count", int64_t{1}},
        {"debug", false},
        {"dedup_fill_in_stack_trace", false},
        {"max_iteration", int64_t{10}},
        {"method_blocklist", List()},
        {"split_postfix", true}}},
      {"FastRegAllocPass", {}, "fast"},
      {"InstructionSequenceOutlinerPass",
       {"outline"},
       "",
       {{"min_insns_size", int64_t{3}, "The fewest instructions in a sequence."},
        {"max_insns_size", int64_t{77}, "The most instructions in a sequence."},
        {"max_args", int64_t{5}, "The most argument words that an outline takes."},
        {"savings_threshold", int64_t{10}, "The fewest code units that an outline saves."},
        {"outline_from_primary_dex", false, "Take sequences from the first DEX file too."},
        {"outline_throw_paths", false, "Take code that can only end in `throw` for cold."},
        {"cost_invoke_with_result", int64_t{4}},
        {"cost_invoke_without_result", int64_t{3}},
        {"cost_method_body", int64_t{8}},
        {"cost_method_metadata", int64_t{8}},
        {"debug_make_crashing", false},
        {"derive_method_profiles_stats", false},
        {"full_dbg_positions", false},
        {"obfuscate_method_names", false}},
       "outline"},
      {"InterDexPass", {"pack"}},
      {"InterproceduralConstantPropagationPass", {"propagate-values", "const-prop"}},
      {"LocalDcePass", {"local-dce"}},
      {"MethodInlinePass", {"inline"}},
      {"PeepholePass", {"peephole"}, "", {{"disabled_peepholes", List()}}},
      {std::string(kPerfInlinePass),
       {"inline-hot"},
       "",
       {{"decision_mode", std::string(),
         "`forest`, `caller-list` or `method-profiles`; empty picks the first that has its file."},
        {"random_forest_file", std::string(), "A file with the forest."},
        {"caller_list_file", std::string(), "A file with a caller on each line."}},
       "inline-hot"},
      {"ReduceGotosPass", {"simplify-cfg", "block-layout"}, "", {{"for_performance", false}}},
      {"RegAllocPass", {}, "thorough", {{"live_range_splitting", false}}},
      {"RemoveRedundantCheckCastsPass", {"casts"}, "", {{"weaken", true}}},
      {"RemoveUnreachablePass", {"remove-unreachable"}},
      {"RemoveUnusedArgsPass", {"change-signatures"}},
  };
}

constexpr GlobalOption kGlobalOptions[] = {
    {"pure_methods", &FactOptions::pure_methods, "Lcom/example/A;.name:(I)I",
     "Methods whose calls may be merged or deleted."},
    {"finalish_field_names", &FactOptions::finalish_field_names, "mContext",
     "Names of fields that no call changes."},
    {"no_optimizations_annotations", &FactOptions::no_optimizations_annotations,
     "Lcom/example/DoNotOptimize;", "Annotations whose methods and classes are left alone."},
    {"no_optimizations_blocklist", &FactOptions::no_optimizations_blocklist, "Lcom/example/",
     "Prefixes of the classes that are left alone, with their subclasses."},
};

OptionValue shown(const config::Value& value) {
  if (const bool* flag = std::get_if<bool>(&value)) return *flag;
  if (const int64_t* number = std::get_if<int64_t>(&value)) return *number;
  if (const double* number = std::get_if<double>(&value)) return *number;
  const std::string* text = std::get_if<std::string>(&value);
  return text != nullptr ? *text : std::string("[]");
}

std::string help_for(const RedexPass& pass) {
  if (pass.name == kShrinkerPass)
    return "Runs the passes of --preset shrink that its options leave on.";
  if (!pass.allocator.empty())
    return fmt::format("Chooses the {} register allocator.", pass.allocator);
  return fmt::format("Runs {}{}.", fmt::join(pass.runs, " and "),
                     pass.gives_options_to.empty() ? "" : ", whose options it takes as well");
}

}  // namespace

std::span<const RedexPass> redex_passes() {
  static const std::vector<RedexPass> passes = make_passes();
  return passes;
}

std::span<const GlobalOption> global_options() { return kGlobalOptions; }

std::vector<PassInfo> describe_redex_passes() {
  std::vector<PassInfo> described;
  for (const RedexPass& pass : redex_passes()) {
    PassInfo& info = described.emplace_back(PassInfo{pass.name, help_for(pass)});
    for (const RedexOption& option : pass.options) {
      info.options.push_back({option.name, shown(option.default_value),
                              option.help.empty() ? "Accepted, and has no effect." : option.help});
    }
  }
  return described;
}

std::vector<OptionInfo> describe_global_options() {
  std::vector<OptionInfo> described;
  for (const GlobalOption& option : kGlobalOptions) {
    described.push_back({std::string(option.name), std::string("[]"),
                         fmt::format("{} For example \"{}\".", option.help, option.example)});
  }
  return described;
}

}  // namespace dexmill::passes
