// Reads profile files of every kind, which it tells apart by their content, into one Profiles.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "formats/package/package.h"
#include "passes/profiles/definitions.h"
#include "passes/profiles/profiles.h"

namespace dexmill::passes {

// How much of one file was about this input.
struct ProfileFit {
  std::string_view kind;
  uint64_t entries = 0;
  uint64_t matched = 0;
  std::string_view likely_cause;  // If nothing matched.
};

class ProfileReader {
 public:
  // All of it outlives the reader. The program is as the input has it.
  struct Input {
    const package::Package& package;
    const dex::Program& program;
    const mapping::Mapping* mapping = nullptr;
    uint32_t min_sdk = 0;
    const ParallelFor& parallel_for;
    std::vector<std::string>& warnings;
  };
  enum class Use : uint8_t { kGeneral, kStartup };

  // `own` are the rules of the package's profile.
  ProfileReader(const Input& input, profile::RuleSet own);

  // Errors do not name the file; warnings do.
  Result<ProfileFit> read(std::string_view name, Bytes content, Use use);
  Profiles finish() &&;

 private:
  Result<ProfileFit> read_binary(std::string_view name, Bytes content, Use use);
  Result<ProfileFit> read_rules(std::string_view text, Use use);
  Result<ProfileFit> read_classes(std::string_view text, Use use);
  Result<ProfileFit> read_methods(std::string_view text, bool is_csv);
  Result<ProfileFit> read_blocks(std::string_view text);
  ProfileFit fit_of(std::string_view kind, size_t entries, size_t matched) const;
  Interaction& interaction(std::string_view name);

  Input input_;
  Definitions definitions_;
  Profiles profiles_;
  std::map<std::string, Interaction, std::less<>> interactions_;
};

}  // namespace dexmill::passes
