// A package's baseline profile, in the ids of the job, so that it outlives the input's indices.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "formats/dex/program.h"
#include "formats/dex/writer.h"
#include "formats/package/package.h"

namespace dexmill::profile {

struct MethodRule {
  dex::MethodId method;
  uint8_t flags = 0;  // Of MethodFlag.
};

struct FileRules {
  uint32_t file = 0;  // An index into Program::files.
  std::string key;    // What the new profile calls the file.
  std::vector<MethodRule> methods;
  std::vector<dex::TypeId> classes;
  std::vector<dex::TypeId> metadata_classes;  // Those that the `.profm` lists.
};

struct BaselineProfile {
  std::vector<FileRules> files;  // Ascending by file. Empty if there is no usable profile.
};

// Never fails: what is unreadable or fits no DEX file would not have worked on a device either, and
// is dropped with a warning. Entries are matched to files by checksum, whatever name they give.
BaselineProfile read_baseline_profile(const package::Package& package, const dex::Program& program,
                                      std::vector<std::string>& warnings);

// Both are empty if there is no profile.
struct EncodedProfile {
  Buffer profile;
  Buffer metadata;
};

// Leaves out the rules for names that their file no longer has.
EncodedProfile encode_baseline_profile(const BaselineProfile& profile, const dex::Program& program,
                                       const dex::WrittenProgram& written);

// Adds the changes that put `encoded` in the place of the package's profile, or remove that.
void add_changes(const package::Package& package, const EncodedProfile& encoded,
                 std::vector<package::Change>& changes);

}  // namespace dexmill::profile
