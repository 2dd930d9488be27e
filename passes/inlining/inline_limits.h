// What a configuration's `inliner` section forbids.
#pragma once

#include <string>
#include <vector>

#include "passes/facts/exclusions.h"

namespace dexmill::passes {

// Each name is that of Redex's key.
struct InlinerOptions {
  bool throws = true;
  std::vector<std::string> blocklist;
  std::vector<std::string> caller_blocklist;
  std::vector<std::string> no_inline_annos;
  std::vector<std::string> no_inline_blocklist;
};

class InlineLimits {
 public:
  InlineLimits(const dex::Program& program, const InlinerOptions& options);

  bool forbids_callee(const dex::Class& owner, const dex::Method& method) const;
  bool forbids_caller(const dex::Class& owner) const;

 private:
  const dex::Symbols& symbols_;
  const InlinerOptions& options_;
  linking::Exclusions callees_;
};

}  // namespace dexmill::passes
