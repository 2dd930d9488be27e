// What a program's classes and members were called before they were minified, and the way back.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/dex/program.h"
#include "formats/mapping/mapping.h"

namespace dexmill::mapping {

// A field or method that exists in the input, as the mapping lists it.
struct ListedMember {
  const Member* line = nullptr;  // The first that names it as a whole, not as an inlined frame.
  std::string_view residual;     // Its descriptor in the input, if a note gives that.
};

// Finds the entries for the members of one class.
class ListedMembers {
 public:
  // `members` outlive this.
  ListedMembers(const Mapping& mapping, std::span<const Member> members);

  // By the input's name and descriptor, such as `I` or `(I)V`. Before version 2.2 a mapping does
  // not tell that a signature changed, so the only entry of a name also serves if the class has
  // just one such member, which `is_only` says. Null if the member is not listed.
  const ListedMember* find(std::string_view name, std::string_view descriptor, bool is_only) const;

 private:
  const Mapping& mapping_;
  std::vector<ListedMember> listed_;  // By new name.
};

// In DEX's spelling.
struct OriginalMember {
  std::string owner;  // Another than its class's if R8 moved it or merged classes.
  std::string name;
  std::string descriptor;  // A field's type, or `(ILp/A;)V`.
};

struct OriginalClass {
  std::string descriptor;
  std::vector<OriginalMember> fields;  // In the order of the class's own.
  std::vector<OriginalMember> methods;
};

// What is not listed kept its name. For a type alone, see Mapping::original_descriptor.
OriginalClass original_names(const Mapping& mapping, const dex::Symbols& symbols,
                             const dex::Class& input);

// From original names, as `Lp/A;`, `Lp/A;.name:I` and `Lp/A;.name:(I)V`, to the input's
// definitions. "None" for what has none of its own, such as a method that was inlined everywhere.
class InputNames {
 public:
  InputNames(const Mapping& mapping, const dex::Program& program, const ParallelFor& parallel_for);

  dex::TypeId find_class(const std::string& original) const { return dex::TypeId(find(original)); }
  dex::FieldId find_field(const std::string& original) const {
    return dex::FieldId(find(original));
  }
  dex::MethodId find_method(const std::string& original) const {
    return dex::MethodId(find(original));
  }

 private:
  uint32_t find(const std::string& original) const;

  std::unordered_map<std::string, uint32_t> ids_;
};

}  // namespace dexmill::mapping
