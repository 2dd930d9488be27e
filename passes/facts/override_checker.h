// The two ways in which a class's methods keep it from linking: one overrides a final method, or
// one that is not public would implement an interface's.
#pragma once

#include <unordered_map>
#include <utility>
#include <vector>

#include "passes/facts/hierarchy.h"

namespace dexmill::passes::linking {

class OverrideChecker {
 public:
  // Needs only the origins and members of `hierarchy` so far.
  OverrideChecker(const Hierarchy& hierarchy, const dex::Program& program);

  // Whether the class links, given that its supertypes, which are listed by now, do.
  ir::Answer check(dex::TypeId type) const;

 private:
  using Signature = std::pair<dex::StringId, dex::ProtoId>;
  // The core classes that declare a method of some name.
  struct CoreUses {
    CoreSet as_final;
    CoreSet as_protected;
  };

  void index_core_names();
  const CoreUses& core_uses(dex::StringId name) const;
  const dex::Method* nearest_virtual(dex::TypeId type, Signature signature) const;
  ir::Answer check_finals(const TypeNode& node) const;
  ir::Answer check_implementations(dex::TypeId type) const;

  const Hierarchy& hierarchy_;
  const dex::Symbols& symbols_;
  std::vector<Signature> non_public_;  // Of virtual methods in classes. Sorted.
  std::unordered_map<uint32_t, CoreUses> core_names_;
  CoreUses unused_;
  // The methods of each interface that some class has a non-public method like.
  std::unordered_map<uint32_t, std::vector<Signature>> contested_;
  std::vector<std::pair<size_t, Signature>> contested_in_core_;
};

}  // namespace dexmill::passes::linking
