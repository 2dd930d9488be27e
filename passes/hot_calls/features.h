// The numbers about a caller and a callee on which a forest votes.
#pragma once

#include <array>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>

#include "ir/lift.h"
#include "passes/inlining/call_graph.h"
#include "passes/profiles/profiles.h"

namespace dexmill::passes {

inline constexpr std::string_view kPairFeatures[] = {
    "caller_hits", "caller_appear100", "caller_params", "caller_insns",     "caller_opcodes",
    "caller_regs", "caller_blocks",    "caller_edges",  "caller_num_loops", "caller_deepest_loop",
    "callee_hits", "callee_appear100", "callee_params", "callee_insns",     "callee_opcodes",
    "callee_regs", "callee_blocks",    "callee_edges",  "callee_num_loops", "callee_deepest_loop"};
using PairFeatures = std::array<float, std::size(kPairFeatures)>;

// A method's control flow, for a look that changes nothing. Reused from method to method.
struct Shape {
  // False if the code is invalid.
  bool load(const dex::Symbols& symbols, const dex::Method& source);

  ir::Method method;
  ir::Cfg cfg{method};
  ir::Lifter lifter{method, cfg};
};

class Features {
 public:
  Features(const CallGraph& graph, const Profiles& profiles) : graph_(graph), profiles_(profiles) {}

  uint32_t instructions(uint32_t method);
  PairFeatures of(uint32_t caller, uint32_t callee);

  static std::string csv_header();
  std::string csv_line(uint32_t caller, uint32_t callee, std::optional<double> score,
                       bool accepted);

 private:
  using OfMethod = std::array<float, std::size(kPairFeatures) / 2>;
  const OfMethod& of(uint32_t method);

  const CallGraph& graph_;
  const Profiles& profiles_;
  Shape shape_;
  std::unordered_map<uint32_t, OfMethod> known_;
};

}  // namespace dexmill::passes
