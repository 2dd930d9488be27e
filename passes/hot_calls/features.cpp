#include "passes/hot_calls/features.h"

#include <fmt/format.h>

#include <algorithm>

namespace dexmill::passes {
namespace {

using ir::Op;

enum Feature : uint8_t {
  kHits,
  kAppear,
  kParameters,
  kInstructions,
  kUnits,
  kRegisters,
  kBlocks,
  kEdges,
  kLoops,
  kDeepestLoop
};

// Redex has one opcode, and so one size, for all the encodings of a constant or an operation.
uint32_t units_in_redex(dex::Opcode opcode) {
  const ir::OpInfo& info = ir::op_info(opcode);
  if (info.op == Op::kConst) return info.result == ir::Kind::kWide ? 5 : 3;
  return dex::info(info.op == Op::kRemoved ? opcode : info.plain).units;
}

// A quote cannot be part of a name that the runtime accepts.
std::string csv_name(const CallGraph& graph, uint32_t method) {
  std::string name = graph.hierarchy().symbols().spell(graph[method].method->input_id());
  std::erase(name, '"');
  return '"' + name + '"';
}

}  // namespace

bool Shape::load(const dex::Symbols& symbols, const dex::Method& source) {
  method.reset(symbols, source.id, source.flags);
  if (!lifter.lift(*source.code, {}, false)) return false;
  cfg.find_loops();
  return true;
}

const Features::OfMethod& Features::of(uint32_t number) {
  const auto [entry, is_new] = known_.try_emplace(number);
  OfMethod& values = entry->second;
  if (!is_new) return values;
  const dex::Method& source = *graph_[number].method;
  const MethodStats peak = profiles_.peak(source.input_id());
  values[kHits] = float(peak.calls);
  values[kAppear] = peak.appear100;
  values[kRegisters] = source.code->registers;
  if (!shape_.load(graph_.hierarchy().symbols(), source)) return values;
  values[kParameters] = float(shape_.method.proto().parameters.size());
  for (const ir::Lifter::Decoded& each : shape_.lifter.decoded()) {
    const dex::Opcode opcode = each.code.opcode;
    if (opcode == dex::Opcode::kNop || ir::op_info(opcode).op == Op::kGoto) continue;
    ++values[kInstructions];
    values[kUnits] += float(units_in_redex(opcode));
  }
  for (const ir::BlockId block : shape_.cfg.order()) {
    ++values[kBlocks];
    values[kEdges] +=
        float(shape_.method[block].succs.size() + shape_.method[block].catches.size());
    if (shape_.cfg.is_loop_header(block)) ++values[kLoops];
    values[kDeepestLoop] = std::max(values[kDeepestLoop], float(shape_.cfg.loop_depth(block)));
  }
  return values;
}

uint32_t Features::instructions(uint32_t method) { return uint32_t(of(method)[kInstructions]); }

PairFeatures Features::of(uint32_t caller, uint32_t callee) {
  PairFeatures values{};
  std::ranges::copy(of(callee), std::ranges::copy(of(caller), values.begin()).out);
  return values;
}

std::string Features::csv_header() {
  return fmt::format("caller,callee,{},score,accepted", fmt::join(kPairFeatures, ","));
}

std::string Features::csv_line(uint32_t caller, uint32_t callee, std::optional<double> score,
                               bool accepted) {
  return fmt::format("{},{},{},{},{:d}", csv_name(graph_, caller), csv_name(graph_, callee),
                     fmt::join(of(caller, callee), ","), score ? fmt::format("{}", *score) : "",
                     accepted);
}

}  // namespace dexmill::passes
