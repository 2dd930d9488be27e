// Takes methods through the optimizer's steps one at a time, with every check in between. What
// fails here throws, which fails the test.
#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

#include "ir/lift.h"
#include "ir/lower/lower.h"
#include "ir/verify.h"
#include "passes/facts/program_facts.h"
#include "passes/method_optimizer.h"
#include "passes/pipeline_table.h"
#include "tests/fixtures/smali.h"

namespace dexmill::text_tests {

std::string read_text(const std::filesystem::path& path);

// The classes of world.smali, which the facts come from, and any others.
fixtures::LoadedProgram load_world(const std::string& more_smali = "");

// From `name option=value ..., name ...`, `shrink` or `none`.
std::vector<passes::PassRequest> to_requests(std::string_view text);

// Like a thread of a job, it keeps its passes and its lowerer from one method to the next.
class Workbench {
 public:
  Workbench(fixtures::LoadedProgram& world, const std::vector<passes::PassRequest>& requests,
            passes::LinkInput link);

  // Either of these starts on a method. A parsed one must belong to a class of the world.
  void parse(std::string_view text, uint32_t first_line = 1);
  Status lift(const dex::Method& source);

  // Of the method as it is now. Also confirms its structure, and that its text can be read back.
  ir::Verdict verify();
  // The method must be valid before and after each.
  void run_passes();
  int32_t metric(const std::string& name) const;

  // With the allocation checked, and with lines. Afterwards the method is the result, lifted again.
  const dex::Code& lower();
  // Why the optimizer would keep the input instead of what `lower` gave; empty if it would not.
  std::string refusal;

  passes::MethodResult optimize(const dex::Method& source);

  ir::Method method;
  const passes::Pipeline pipeline;
  passes::PassContext cx;

 private:
  void begin(const dex::Method& source);

  fixtures::LoadedProgram& world_;
  const passes::LinkInput link_;
  std::vector<passes::Step> steps_;
  Arena arena_;
  dex::Method source_;
  std::optional<passes::ProgramFacts> facts_;
  std::optional<passes::FactReader> reader_;
  ir::Lifter lifter_{method, cx.cfg};
  ir::Verifier verifier_{method, cx.cfg, cx.types, cx.core};
  ir::Lowerer lowerer_{method, cx.cfg};
  std::vector<ir::Assumption> input_assumptions_;
};

}  // namespace dexmill::text_tests
