// A package's baseline profile, in the ids of the job, so that it outlives the input's indices.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "formats/dex/program.h"
#include "formats/package/package.h"
#include "formats/profile/rule_set.h"

namespace dexmill::dex {
struct WrittenProgram;
}

namespace dexmill::profile {

struct BaselineProfile {
  RuleSet rules;                              // Empty if there is no usable profile.
  std::vector<dex::TypeId> metadata_classes;  // Those that the `.profm` lists.
  // What the profile calls the files of feature modules, which only the bundle's build knows.
  std::map<std::string, std::string> feature_keys;
  // The rules that were read, and those of them that were for a file of the input.
  uint64_t entries = 0;
  uint64_t matched = 0;
};

// Entries are matched to files by checksum, whatever name they give. One that fits no file would
// not have worked on a device either, and is dropped with a warning that starts with `name`.
Result<BaselineProfile> read_binary_profile(std::string_view name, Bytes profile, Bytes metadata,
                                            const package::Package& package,
                                            const dex::Program& program,
                                            std::vector<std::string>& warnings);

// The package's own. Never fails: what is unreadable is dropped with a warning.
BaselineProfile read_baseline_profile(const package::Package& package, const dex::Program& program,
                                      std::vector<std::string>& warnings);

// All are empty if there is no profile.
struct EncodedProfile {
  Buffer profile;
  Buffer metadata;
  std::string text;
};

// As in profgen's, each file has the rules for all the names in its tables.
EncodedProfile encode_baseline_profile(const BaselineProfile& profile, const dex::Program& program,
                                       const dex::WrittenProgram& written);

// Adds the changes that put `encoded` in the place of the package's profile, or remove that. An APK
// or a bundle that had none gains one.
void add_changes(const package::Package& package, const EncodedProfile& encoded,
                 std::vector<package::Change>& changes);

}  // namespace dexmill::profile
