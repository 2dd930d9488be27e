// The methods that must be neither changed nor reasoned about.
#pragma once

#include <vector>

#include "formats/dex/program.h"
#include "passes/facts/fact_options.h"

namespace dexmill::passes::linking {

class Exclusions {
 public:
  Exclusions(const dex::Program& program, const FactOptions& options);

  bool contains(const dex::Class& owner, const dex::Method& method) const;

 private:
  void add_blocklist(const dex::Program& program, std::span<const std::string> prefixes);

  std::vector<dex::TypeId> annotations_;
  std::vector<bool> classes_;  // By type.
};

}  // namespace dexmill::passes::linking
