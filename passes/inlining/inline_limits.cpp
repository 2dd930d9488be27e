#include "passes/inlining/inline_limits.h"

#include <algorithm>

#include "passes/facts/bytecode.h"

namespace dexmill::passes {
namespace {

bool starts_with_any(std::string_view name, const std::vector<std::string>& prefixes) {
  return std::ranges::any_of(prefixes,
                             [&](const std::string& prefix) { return name.starts_with(prefix); });
}

}  // namespace

InlineLimits::InlineLimits(const dex::Program& program, const InlinerOptions& options)
    : symbols_(program.symbols),
      options_(options),
      callees_(program, {.no_optimizations_annotations = options.no_inline_annos,
                         .no_optimizations_blocklist = options.blocklist}) {}

bool InlineLimits::forbids_callee(const dex::Class& owner, const dex::Method& method) const {
  const auto is_throw = [](dex::Opcode opcode, uint32_t) { return opcode == dex::Opcode::kThrow; };
  return callees_.contains(owner, method) ||
         (!options_.no_inline_blocklist.empty() &&
          starts_with_any(symbols_.spell(method.input_id()), options_.no_inline_blocklist)) ||
         (!options_.throws && linking::any_instruction(*method.code, is_throw));
}

bool InlineLimits::forbids_caller(const dex::Class& owner) const {
  return starts_with_any(symbols_.descriptor(owner.type), options_.caller_blocklist);
}

}  // namespace dexmill::passes
