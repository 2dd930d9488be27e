// What the user can say about facts. Each name is that of the key in Redex's configuration.
#pragma once

#include <string>
#include <vector>

namespace dexmill::passes {

// These change only the answers that FactReader gives, so a cache key need not include them.
struct FactOptions {
  bool compute_pure_methods = true;
  bool analyze_constructors = false;
  std::vector<std::string> pure_methods;                  // As `Lp/A;.name:(I)V`.
  std::vector<std::string> finalish_field_names;          // Bare names.
  std::vector<std::string> no_optimizations_annotations;  // Type descriptors.
  std::vector<std::string> no_optimizations_blocklist;    // Prefixes of class descriptors.
};

}  // namespace dexmill::passes
