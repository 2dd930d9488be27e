// Finds the classes and methods that a profile's entries name.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/dex/program.h"
#include "support/parallel.h"
#include "support/result.h"

namespace dexmill::mapping {
class Mapping;
}

namespace dexmill::passes {

struct Definition {
  std::string name;  // `Lp/A;` or `Lp/A;.name:(I)V`.
  dex::TypeId owner;
  const dex::Method* method = nullptr;  // Null for a class.
};

struct Match {
  uint32_t entry = 0;
  const Definition* definition = nullptr;
};

struct Matches {
  std::vector<Match> all;  // By entry.
  size_t entries_matched = 0;
};

class Definitions {
 public:
  // `mapping` may be null. All three outlive this.
  Definitions(const dex::Program& program, const mapping::Mapping* mapping,
              const ParallelFor& parallel_for)
      : program_(program), mapping_(mapping), parallel_for_(parallel_for) {}

  // Entries may have wildcards. They are taken for original names or for those of the input,
  // whichever makes more of them match.
  Result<Matches> match(std::span<const std::string_view> entries);

 private:
  std::vector<Definition> list(const mapping::Mapping* mapping) const;

  const dex::Program& program_;
  const mapping::Mapping* mapping_;
  const ParallelFor& parallel_for_;
  // Sorted by name, on first use.
  std::optional<std::vector<Definition>> as_in_input_;
  std::optional<std::vector<Definition>> original_;
};

}  // namespace dexmill::passes
