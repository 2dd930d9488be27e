// The directives in the comments of a text test, and the matching of their patterns.
// docs/passes.md lists them.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace dexmill::text_tests {

struct Directive {
  std::string name;
  std::string text;
  uint32_t only_at_sdk = 0;
  uint32_t line = 0;

  // A setting holds until the file says otherwise. The other directives are expectations.
  bool is_setting() const { return name == "RUN" || name == "MIN-SDK" || name == "FACTS"; }
};

// One method, with the directives in it and above it. The settings of earlier methods come first.
struct Case {
  std::string text;
  uint32_t line = 0;  // Where `text` starts.
  std::string smali_name;
  std::vector<Directive> directives;

  // The last one with this name, or null.
  const Directive* find(std::string_view name) const;
  Case at_sdk(uint32_t min_sdk) const;
};

// Throws for a directive that is unknown or belongs to no method.
std::vector<Case> read_cases(std::string_view file, bool is_smali);

std::vector<std::string> split(std::string_view text, char separator);

// The first directive named `prefix`, `prefix-NEXT` or `prefix-NOT` that `output` does not satisfy.
const Directive* first_mismatch(const Case& test, const std::string& prefix,
                                std::string_view output);

}  // namespace dexmill::text_tests
