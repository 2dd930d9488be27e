// Makes an outline's code from the sequence that it stands for.
#pragma once

#include "ir/lower/lower.h"
#include "passes/code_check.h"
#include "passes/outlining/tracer.h"

namespace dexmill::passes::outlining {

struct Outline {
  // What a stack trace shows in the outline, and which of the sequence's throwers that is.
  struct Line {
    uint32_t shown = 0;
    uint32_t thrower = 0;
  };

  dex::MethodId id;
  ArgumentSet built_in = 0;
  const dex::Code* code = nullptr;  // Null if it failed a check.
  Sequence sequence;
  std::span<const Line> lines;
};

// One for each thread.
class BodyBuilder {
 public:
  explicit BodyBuilder(const Context& cx) : cx_(cx) {}

  // Fills in the outline, whose first two members are set. Its views point into `arena`.
  void build(const Sequence& sequence, ir::TypeOracle& oracle, Arena& arena, Outline& outline);

 private:
  void add_parameters();
  void add_node(const Node& node, std::span<const uint16_t> operands);
  void add_label(const Node& node, std::span<const uint16_t> sources);
  ir::InstId add_phi(const Node& node, std::span<const uint16_t> operands);
  ir::InstId add_operation(const Node& node, std::span<const uint16_t> operands);
  ir::InstId value_of(uint16_t operand);
  void start_block();
  void add_lines(dex::Code& code, Arena& arena, Outline& outline);

  const Context& cx_;
  ir::Method method_;
  ir::Cfg cfg_{method_};
  ir::Types types_{method_, cfg_, cx_.core};
  ir::Lowerer lowerer_{method_, cfg_};
  CodeCheck checks_{method_, cfg_, types_, cx_.core, cx_.devices};

  std::span<const Argument> arguments_;
  ArgumentSet built_in_ = 0;
  ir::BlockId block_;
  uint32_t throwers_ = 0;
  std::vector<ir::InstId> of_node_;
  std::vector<ir::InstId> of_argument_;
  std::vector<ir::InstId> constants_;  // Those that this block has loaded.
  std::vector<ir::InstId> operands_;
};

}  // namespace dexmill::passes::outlining
