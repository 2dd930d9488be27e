#include "passes/facts/override_checker.h"

#include <algorithm>

namespace dexmill::passes::linking {
namespace {

using dex::TypeId;
using ir::Answer;

// For each class, so that many implementations of one huge interface stay cheap.
constexpr size_t kMaxContested = 512;

}  // namespace

OverrideChecker::OverrideChecker(const Hierarchy& hierarchy, const dex::Program& program)
    : hierarchy_(hierarchy), symbols_(program.symbols) {
  std::vector<const dex::Class*> interfaces;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      if (hierarchy.node(owner.type).definition != &owner) continue;
      if ((owner.flags & dex::kAccInterface) != 0) {
        interfaces.push_back(&owner);
        continue;
      }
      for (const dex::Method& method : owner.methods) {
        if (!is_virtual(method.flags) || (method.flags & dex::kAccPublic) != 0) continue;
        const dex::MethodRef& name = symbols_.method(method.id);
        non_public_.emplace_back(name.name, name.proto);
      }
    }
  }
  std::ranges::sort(non_public_);
  non_public_.erase(std::unique(non_public_.begin(), non_public_.end()), non_public_.end());
  index_core_names();

  for (const dex::Class* interface : interfaces) {
    for (const dex::Method& method : interface->methods) {
      const dex::MethodRef& name = symbols_.method(method.id);
      const Signature signature{name.name, name.proto};
      if (is_virtual(method.flags) && (std::ranges::binary_search(non_public_, signature) ||
                                       core_uses(name.name).as_protected.any())) {
        contested_[interface->type.index].push_back(signature);
      }
    }
  }
}

void OverrideChecker::index_core_names() {
  const std::span<const CoreClass> classes = core_classes();
  for (size_t index = 0; index < classes.size(); ++index) {
    for (std::string_view names = classes[index].finals; !names.empty();) {
      core_names_[symbols_.find_string(take_word(names)).index].as_final.set(index);
    }
    for (std::string_view names = classes[index].guarded; !names.empty();) {
      const dex::StringId name = symbols_.find_string(take_word(names));
      if (classes[index].kind != CoreClass::kInterface) {
        core_names_[name.index].as_protected.set(index);
        continue;
      }
      auto next = std::ranges::lower_bound(non_public_, name, {}, &Signature::first);
      for (; next != non_public_.end() && next->first == name; ++next) {
        if (contested_in_core_.size() > kMaxContested) break;
        contested_in_core_.emplace_back(index, *next);
      }
    }
  }
}

const OverrideChecker::CoreUses& OverrideChecker::core_uses(dex::StringId name) const {
  const auto found = core_names_.find(name.index);
  return found == core_names_.end() ? unused_ : found->second;
}

const dex::Method* OverrideChecker::nearest_virtual(TypeId type, Signature signature) const {
  // An app class is linked only after its superclass, unless that is in a module it cannot see.
  const Viewpoint from{.module = hierarchy_.node(type).module};
  for (; hierarchy_.node(from, type).origin == Origin::kApp;
       type = hierarchy_.node(type).superclass) {
    const dex::Method* method = hierarchy_.declared({type, signature.first, signature.second});
    if (method != nullptr && is_virtual(method->flags)) return method;
  }
  return nullptr;
}

Answer OverrideChecker::check(TypeId type) const {
  const TypeNode& node = hierarchy_.node(type);
  if (node.is_interface()) return Answer::kYes;
  const Answer finals = check_finals(node);
  return finals == Answer::kYes && node.links ? check_implementations(type) : finals;
}

Answer OverrideChecker::check_finals(const TypeNode& node) const {
  const bool extends_app =
      hierarchy_.node({.module = node.module}, node.superclass).origin == Origin::kApp;
  Answer answer = Answer::kYes;
  for (const dex::Method& method : node.definition->methods) {
    if (!is_virtual(method.flags)) continue;
    const dex::MethodRef& name = symbols_.method(method.id);
    if ((core_uses(name.name).as_final & node.core_supertypes).any()) answer = Answer::kUnknown;
    const dex::Method* above =
        extends_app ? nearest_virtual(node.superclass, {name.name, name.proto}) : nullptr;
    if (above == nullptr || (above->flags & dex::kAccFinal) == 0) continue;
    // From another package it is no override, but Dalvik takes it for one.
    const bool overrides =
        (above->flags & (dex::kAccPublic | dex::kAccProtected)) != 0 ||
        hierarchy_.node(symbols_.method(above->id).owner).package == node.package;
    if (overrides) return Answer::kNo;
    answer = Answer::kUnknown;
  }
  return answer;
}

Answer OverrideChecker::check_implementations(TypeId type) const {
  const TypeNode& node = hierarchy_.node(type);
  size_t budget = kMaxContested;
  const auto is_safe = [&](const Signature& signature) {
    if (budget == 0) return false;
    --budget;
    const dex::Method* method = nearest_virtual(type, signature);
    if (method != nullptr) return (method->flags & dex::kAccPublic) != 0;
    return (core_uses(signature.first).as_protected & node.core_supertypes).none();
  };
  for (const TypeId supertype : hierarchy_.supertypes(node)) {
    const auto found = contested_.find(supertype.index);
    if (found != contested_.end() && !std::ranges::all_of(found->second, is_safe)) {
      return Answer::kUnknown;
    }
  }
  if (node.lists_interfaces) return Answer::kYes;  // It has no core interface.
  if (contested_in_core_.size() > kMaxContested) return Answer::kUnknown;
  for (const auto& [interface, signature] : contested_in_core_) {
    if (node.core_supertypes[interface] && !is_safe(signature)) return Answer::kUnknown;
  }
  return Answer::kYes;
}

}  // namespace dexmill::passes::linking
