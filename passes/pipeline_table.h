// The one table of passes.
#pragma once

#include <memory>
#include <span>
#include <string_view>

#include "passes/pass.h"

namespace dexmill::passes {

struct PassRow {
  std::string_view name;
  std::unique_ptr<MethodPass> (*make)();
  std::string_view help;
};

struct ProgramPassRow {
  std::string_view name;
  std::unique_ptr<Pass> (*make)();
  std::string_view help;
};
// They run in an order of their own, whatever a config says.
std::span<const ProgramPassRow> program_passes();

// A pass with its options set and its counters numbered, for one thread.
struct Step {
  std::string_view name;
  std::unique_ptr<MethodPass> pass;
};
std::vector<Step> make_steps(const Pipeline& pipeline);

std::unique_ptr<MethodPass> make_copy_prop();
std::unique_ptr<MethodPass> make_const_prop();
std::unique_ptr<MethodPass> make_inline();
std::unique_ptr<MethodPass> make_casts();
std::unique_ptr<MethodPass> make_peephole();
std::unique_ptr<MethodPass> make_cse();
std::unique_ptr<MethodPass> make_local_dce();
std::unique_ptr<MethodPass> make_simplify_cfg();
std::unique_ptr<MethodPass> make_dedup_blocks();
std::unique_ptr<MethodPass> make_share_constants();
std::unique_ptr<MethodPass> make_hoist_prefixes();
std::unique_ptr<MethodPass> make_block_layout();
std::unique_ptr<MethodPass> make_reg_alloc();

}  // namespace dexmill::passes
