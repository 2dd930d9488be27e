#include "passes/inlining/inline_plan.h"

#include <algorithm>

#include "ir/op.h"

namespace dexmill::passes {
namespace {

using dex::Opcode;

constexpr size_t kMethodsPerTask = 1024;
// A chain of calls is cut at this length, which bounds the waves that a round takes.
constexpr uint8_t kMaxLevel = 5;
// In code units, before the callee is optimized.
constexpr size_t kSmallCallee = 48;
constexpr size_t kLargestCallee = 600;
// What a method costs besides its instructions: a code header, an id, a class entry, a name.
constexpr uint32_t kMethodOverhead = 17;

}  // namespace

InlinePlan::InlinePlan(const ProgramFacts& facts, const World& world,
                       std::vector<PlannedMethod> methods, const ParallelFor& parallel_for)
    : facts_(facts),
      hierarchy_(facts.tables().hierarchy),
      methods_(std::move(methods)),
      nodes_(methods_.size()),
      calls_((methods_.size() + kMethodsPerTask - 1) / kMethodsPerTask),
      number_of_(hierarchy_.symbols().method_count(), kNoMethod) {
  for (uint32_t number = 0; number < methods_.size(); ++number) {
    const dex::Method* method = methods_[number].method;
    nodes_[number].input = method->code;
    if (hierarchy_.declared(method->id) == method) number_of_[method->id] = number;
  }
  parallel_for(calls_.size(), [&](size_t task) {
    find_calls(task * kMethodsPerTask, std::min(methods_.size(), (task + 1) * kMethodsPerTask),
               calls_[task]);
  });
  choose_candidates(world);
  assign_levels();
}

uint64_t InlinePlan::selector_of(dex::MethodId method) const {
  const dex::MethodRef& name = hierarchy_.symbols().method(method);
  return uint64_t{name.name.index} << 32 | name.proto.index;
}

void InlinePlan::find_calls(size_t first, size_t end, Calls& calls) {
  std::vector<size_t> ends;
  for (const PlannedMethod& caller : std::span(methods_).subspan(first, end - first)) {
    const linking::Viewpoint from =
        hierarchy_.viewpoint(caller.file, *caller.owner, *caller.method);
    for_each_reference(*caller.method->code, [&](Opcode opcode, uint32_t id) {
      const Opcode plain = ir::op_info(opcode).plain;
      if (!dex::in_range(plain, Opcode::kInvokeVirtual, Opcode::kInvokeInterface)) return;
      const dex::MethodId target =
          facts_.tables().members.callee(from, plain, dex::MethodId(id)).only_target;
      if (!target) {
        calls.open_selectors.push_back(selector_of(dex::MethodId(id)));
      } else if (number_of_[target] != kNoMethod) {
        calls.callees.push_back(number_of_[target]);
      }
    });
    ends.push_back(calls.callees.size());
  }
  size_t start = 0;
  for (size_t index = 0; index < ends.size(); start = ends[index++]) {
    nodes_[first + index].callees = std::span(calls.callees).subspan(start, ends[index] - start);
  }
  std::ranges::sort(calls.open_selectors);
  const auto repeats = std::ranges::unique(calls.open_selectors);
  calls.open_selectors.erase(repeats.begin(), repeats.end());
}

void InlinePlan::choose_candidates(const World& world) {
  std::vector<uint64_t> open_selectors;
  for (const Calls& calls : calls_) {
    for (const uint32_t callee : calls.callees) ++nodes_[callee].sites;
    if (!world.may_remove) continue;
    open_selectors.insert(open_selectors.end(), calls.open_selectors.begin(),
                          calls.open_selectors.end());
  }
  std::ranges::sort(open_selectors);
  for (uint32_t number = 0; number < nodes_.size(); ++number) {
    Node& node = nodes_[number];
    const dex::Method& method = *methods_[number].method;
    constexpr uint32_t kLocks = dex::kAccSynchronized | dex::kAccDeclaredSynchronized;
    if (node.sites == 0 || (method.flags & kLocks) != 0 || method.is_outline ||
        world.pins.has(method.id, kNotInlined) || world.pins.has(method.id, kCodeKept)) {
      continue;
    }
    node.is_removable = world.may_remove && !world.pins.has(method.id, kKept) &&
                        !std::ranges::binary_search(open_selectors, selector_of(method.id));
    const bool may_move_whole = node.is_removable && node.sites == 1;
    node.is_candidate =
        node.input->units.size() <= (may_move_whole ? kLargestCallee : kSmallCallee);
  }
}

// A call that closes a cycle finds its callee unfinished and is ignored, so cycles break in the
// order of the methods.
void InlinePlan::assign_levels() {
  enum State : uint8_t { kNew, kOpen, kDone };
  std::vector<State> states(nodes_.size(), kNew);
  std::vector<std::pair<uint32_t, uint32_t>> stack;  // (method, next call)
  for (uint32_t root = 0; root < nodes_.size(); ++root) {
    if (states[root] == kNew) stack.emplace_back(root, 0);
    while (!stack.empty()) {
      const auto [number, next] = stack.back();
      Node& node = nodes_[number];
      states[number] = next == node.callees.size() ? kDone : kOpen;
      if (states[number] == kDone) {
        level_count_ = std::max<uint32_t>(level_count_, node.level + 1);
        stack.pop_back();
        continue;
      }
      const uint32_t callee = node.callees[next];
      if (nodes_[callee].is_candidate && states[callee] == kNew) {
        stack.emplace_back(callee, 0);
        continue;
      }
      if (nodes_[callee].is_candidate && states[callee] == kDone &&
          nodes_[callee].level < kMaxLevel) {
        node.level = std::max<uint8_t>(node.level, nodes_[callee].level + 1);
      }
      ++stack.back().second;
    }
  }
}

Offer PlannedOffers::offer(dex::MethodId id) {
  const uint32_t number = plan_.number_of_[id];
  if (number == InlinePlan::kNoMethod || !plan_.is_candidate(number)) return {};
  const InlinePlan::Node& node = plan_.nodes_[number];
  if (node.level >= plan_.level(caller_)) {
    return {.refusal = "it is part of a cycle, or of too long a chain"};
  }
  if (!node.is_ready) return {.refusal = "it was not optimized"};
  const PlannedMethod& callee = plan_.methods_[number];
  if (const char* reason = refusal(callee)) return {.refusal = reason};
  const uint32_t freed = kMethodOverhead + callee.method->code->units.size();
  return {callee.method, nullptr, node.is_removable ? freed / node.sites : 0};
}

const char* PlannedOffers::refusal(const PlannedMethod& callee) {
  const PlannedMethod& caller = plan_.methods_[caller_];
  const linking::Hierarchy& hierarchy = plan_.hierarchy_;
  const linking::Viewpoint host = hierarchy.viewpoint(caller.file, *caller.owner, *caller.method);
  const dex::Code& code = *callee.method->code;
  if (!host.owner) return "nothing is known of the caller's class";
  if (portability_.has_illegal_access(
          hierarchy.viewpoint(callee.file, *callee.owner, *callee.method), code)) {
    return "it has an illegal access";
  }
  if (callee.owner == caller.owner) return nullptr;
  if (host_ != caller.owner) {
    host_ = caller.owner;
    uint32_t number = caller_;
    while (number > 0 && plan_.methods_[number - 1].owner == host_) --number;
    host_code_.clear();
    for (; number < plan_.methods_.size() && plan_.methods_[number].owner == host_; ++number) {
      host_code_.push_back(plan_.nodes_[number].input);
    }
    portability_.set_host(host, host_code_);
  }
  return portability_.of_code(callee.owner->type, code);
}

}  // namespace dexmill::passes
