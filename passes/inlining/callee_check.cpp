#include "passes/inlining/callee_check.h"

namespace dexmill::passes {
namespace {

bool declares_finalizer(const linking::Hierarchy& hierarchy, dex::TypeId type) {
  const dex::Symbols& symbols = hierarchy.symbols();
  if (!hierarchy.node(type).may_have_finalizer) return false;
  const dex::StringId name = symbols.find_string("finalize");
  const dex::ProtoId proto = symbols.find_proto(symbols.find_type("V"), {});
  for (; name && type && hierarchy.node(type).origin == linking::Origin::kApp;
       type = hierarchy.node(type).superclass) {
    if (hierarchy.declared({type, name, proto}) != nullptr) return true;
  }
  return false;
}

}  // namespace

const char* CalleeCheck::of_declaration(uint32_t number) const {
  const dex::Method& callee = *graph_[number].method;
  const Pins& pins = rules_.world.pins;
  if (rules_.limits.forbids_callee(*graph_[number].owner, callee)) {
    return "the configuration forbids it";
  }
  if ((callee.flags & (dex::kAccSynchronized | dex::kAccDeclaredSynchronized)) != 0) {
    return "it takes a lock";
  }
  if ((callee.flags & dex::kAccStatic) == 0 &&
      declares_finalizer(graph_.hierarchy(), graph_[number].owner->type)) {
    return "its frame keeps its receiver from being finalized";
  }
  const bool is_pinned = pins.has(callee.id, kNotInlined) || pins.has(callee.id, kCodeKept);
  return is_pinned ? "it has to keep its own frame" : nullptr;
}

const char* CalleeCheck::of_code(uint32_t callee) const {
  const linking::Viewpoint from = graph_.viewpoint(callee);
  if (!from.owner) return "nothing is known of its class";
  return portability_.has_illegal_access(from, *graph_[callee].method->code)
             ? "it has an illegal access"
             : nullptr;
}

const char* CalleeCheck::of_pair(uint32_t caller, uint32_t callee) {
  const dex::Class* owner = graph_[caller].owner;
  const linking::Viewpoint host = graph_.viewpoint(caller);
  if (!host.owner) return "nothing is known of the caller's class";
  if (rules_.limits.forbids_caller(*owner)) return "the configuration forbids inlining here";
  if (graph_[callee].owner == owner) return nullptr;
  if (is_throwable(graph_.hierarchy(), owner->type) !=
      is_throwable(graph_.hierarchy(), graph_[callee].owner->type)) {
    return "stack traces leave out the frames of only one of their classes";
  }
  if (host_ != owner) {
    host_ = owner;
    uint32_t number = caller;
    while (number > 0 && graph_[number - 1].owner == owner) --number;
    host_code_.clear();
    for (; number < graph_.size() && graph_[number].owner == owner; ++number) {
      host_code_.push_back(graph_[number].input);
    }
    portability_.set_host(host, host_code_);
  }
  return portability_.of_code(graph_[callee].owner->type, *graph_[callee].method->code);
}

}  // namespace dexmill::passes
