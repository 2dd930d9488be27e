// ProGuard and R8 rules, as plain data. Only what dexmill honours is here.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "formats/rules/name_pattern.h"
#include "support/result.h"

namespace dexmill::rules {

// Flags are those of DEX, but for the two of methods that share their bit with one of fields.
inline constexpr uint32_t kTransient = 0x80;
inline constexpr uint32_t kMethodFlagShift = 16;
inline constexpr uint32_t kBridge = 0x40 << kMethodFlagShift;
inline constexpr uint32_t kVarargs = 0x80 << kMethodFlagShift;

// What a class or member must have besides its name.
struct Qualifiers {
  std::vector<NamePattern> annotations;  // All of these.
  uint32_t required = 0;                 // All of these flags, but any one of the visibilities.
  uint32_t forbidden = 0;
};

struct MemberSpec {
  Qualifiers qualifiers;
  bool fields = false;
  bool methods = false;
  NamePattern type;  // A method's result.
  NamePattern name;
  // An absent one is `...`, and stands for any number of parameters.
  std::vector<std::optional<NamePattern>> parameters{std::nullopt};
  uint32_t first_wildcard = 0;
  uint32_t end_wildcard = 0;
};

struct Supertype {
  std::vector<NamePattern> annotations;
  NamePattern name;
};

struct ClassSpec {
  Qualifiers qualifiers;  // `interface`, `enum` and `@interface` are flags.
  NameList names;
  std::optional<Supertype> extends;
  std::vector<MemberSpec> members;
  uint32_t first_wildcard = 0;
  uint32_t end_wildcard = 0;
};

enum class Keeps : uint8_t {
  kClassAndMembers,
  kMembers,
  kClassWithMembers,  // Only a class that has every listed member.
  kFrames,            // -neverinline.
};

struct KeepRule {
  std::string origin;  // Such as `app.pro, line 3, column 1`.
  Keeps keeps = Keeps::kClassAndMembers;
  bool allows_shrinking = false;
  bool includes_descriptor_classes = false;
  bool includes_code = false;
  bool is_seed = false;                // It means only members that its class declares.
  std::optional<ClassSpec> condition;  // Of `-if`.
  ClassSpec target;
};

struct Rules {
  std::vector<KeepRule> keep;
  std::vector<NameList> attributes;  // One for each -keepattributes.
  // Where each of these directives was last given, or empty.
  std::string dont_shrink;
  std::string dont_optimize;
  std::string allow_access_modification;
  std::set<std::string> files;  // The names of those that were read.
  std::vector<std::string> warnings;
};

bool keeps_attribute(const std::vector<NameList>& attributes, std::string_view attribute);

// Gives the text of an included file. Its name is its spelling, after the folder in the including
// file's name. Nothing here opens a file.
using ReadIncluded = std::function<Result<std::string>(const std::string& name)>;

// Both add to `rules`. An error names the file, line and column.
Status parse_rules(const std::string& name, std::string_view text,
                   const ReadIncluded& read_included, Rules& rules);
// R8's seeds.txt, which lists the classes and members that its rules matched.
Status parse_seeds(const std::string& name, std::string_view text, Rules& rules);

}  // namespace dexmill::rules
