#include "passes/profiles/rewriting.h"

#include <algorithm>

#include "formats/dex/references.h"

namespace dexmill::passes {
namespace {

using dex::MethodId;

class Rewriter {
 public:
  Rewriter(const profile::RuleSet& input, const dex::Program& program)
      : input_(input),
        symbols_(program.symbols),
        definitions_(symbols_.method_count()),
        successors_(symbols_.method_count()),
        flags_(symbols_.method_count()) {
    for (const dex::DexFile& file : program.files) {
      for (const dex::Class& owner : file.classes) {
        for (const dex::Method& method : owner.methods) add_definition(method);
      }
    }
  }

  void follow_inlining(InlinedFlags policy) {
    std::vector<bool> is_placed(symbols_.method_count());
    for (const dex::Method* method : methods_) {
      if (policy == InlinedFlags::kToAllCallers || flags_[method->id] == 0) continue;
      is_placed[method->input_id().index] = true;
      for (const MethodId callee : inlined_in(*method)) is_placed[callee.index] = true;
    }
    for (const dex::Method* method : methods_) {
      for (const MethodId callee : inlined_in(*method)) {
        if (!is_placed[callee.index]) flags_[method->id] |= input_.flags(callee);
      }
    }
  }

  // A method returns to the worklist only with a new flag, so three times at most.
  void follow_outlining() {
    if (std::ranges::none_of(methods_, &dex::Method::is_outline)) return;
    std::vector<const dex::Method*> callers;
    for (const dex::Method* method : methods_) {
      if (flags_[method->id] != 0) callers.push_back(method);
    }
    while (!callers.empty()) {
      const dex::Code* code = callers.back()->code;
      const uint8_t flags = flags_[callers.back()->id];
      callers.pop_back();
      if (code == nullptr) continue;
      dex::for_each_operand_index(code->units, [&](dex::RefKind kind, uint32_t index, uint32_t) {
        if (kind != dex::RefKind::kMethod) return;
        const dex::Method* callee = definitions_[MethodId(code->resolve(kind, index))];
        if (callee == nullptr || !callee->is_outline || (flags & ~flags_[callee->id]) == 0) return;
        flags_[callee->id] |= flags;
        callers.push_back(callee);
      });
    }
  }

  profile::RuleSet finish() const {
    profile::RuleSet rules;
    for (const dex::TypeId type : input_.classes()) rules.add(type);
    for (const MethodId id : input_.methods()) {
      if (const MethodId successor = successors_[id]) {
        rules.add(successor, flags_[successor]);
      } else if (definitions_[id] == nullptr) {
        rules.add(id, input_.flags(id));
      }
    }
    std::vector<std::pair<std::string, const dex::Method*>> added;
    for (const dex::Method* method : methods_) {
      if (flags_[method->id] != 0 && rules.flags(method->id) == 0) {
        added.emplace_back(symbols_.spell(method->id), method);
      }
    }
    std::ranges::sort(added);
    for (const auto& [spelling, method] : added) {
      rules.add(method->id, flags_[method->id]);
      if (method->is_outline) rules.add(symbols_.method(method->id).owner);
    }
    return rules;
  }

 private:
  void add_definition(const dex::Method& method) {
    if (definitions_[method.id] != nullptr) return;
    definitions_[method.id] = &method;
    methods_.push_back(&method);
    if (method.is_outline) return;
    successors_[method.input_id()] = method.id;
    flags_[method.id] = input_.flags(method.input_id());
  }

  static std::span<const MethodId> inlined_in(const dex::Method& method) {
    return method.code == nullptr ? std::span<const MethodId>() : method.code->inlined;
  }

  const profile::RuleSet& input_;
  const dex::Symbols& symbols_;
  std::vector<const dex::Method*> methods_;
  IdVector<MethodId, const dex::Method*> definitions_;
  IdVector<MethodId, MethodId> successors_;  // From an input id to the present one.
  IdVector<MethodId, uint8_t> flags_;        // By present id.
};

}  // namespace

profile::RuleSet rewrite_rules(const profile::RuleSet& input, const dex::Program& program,
                               InlinedFlags inlined_flags) {
  if (input.empty()) return {};
  Rewriter rewriter(input, program);
  rewriter.follow_inlining(inlined_flags);
  rewriter.follow_outlining();
  return rewriter.finish();
}

}  // namespace dexmill::passes
