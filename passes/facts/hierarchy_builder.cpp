// Decides where each type comes from, then links the app's classes as the runtime would.
#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>
#include <utility>

#include "passes/facts/hierarchy.h"
#include "passes/facts/override_checker.h"

namespace dexmill::passes::linking {

using dex::TypeId;

class HierarchyBuilder {
 public:
  HierarchyBuilder(Hierarchy& hierarchy, const dex::Program& program, const LinkInput& input)
      : out_(hierarchy),
        nodes_(hierarchy.nodes_),
        symbols_(program.symbols),
        program_(program),
        input_(input),
        finalize_(symbols_.find_string("finalize")),
        states_(symbols_.type_count(), State::kWaiting),
        listed_for_(symbols_.type_count()) {}

  void build(std::span<const TypeId> unverifiable) {
    add_core_classes();
    add_app_classes();
    for (const TypeId type : unverifiable) {
      if (nodes_[type].origin == Origin::kApp) nodes_[type].origin = Origin::kUnknown;
    }
    add_other_types();
    link_app_classes();
  }

 private:
  enum class State : uint8_t { kWaiting, kOpen, kLegal, kIllegal };

  void add_core_classes() {
    const std::span<const CoreClass> classes = core_classes();
    for (size_t index = 0; index < classes.size(); ++index) {
      const CoreClass& core = classes[index];
      const TypeId type = symbols_.find_type(fmt::format("L{};", core.name));
      out_.core_types_.push_back(type);
      if (!type) continue;
      TypeNode& node = nodes_[type];
      node.flags = dex::kAccPublic;
      if (core.kind == CoreClass::kInterface) node.flags |= dex::kAccInterface;
      if (core.kind == CoreClass::kFinal) node.flags |= dex::kAccFinal;
      node.origin = core.since <= std::max(input_.min_sdk, 1U) ? Origin::kCore : Origin::kLibrary;
      if (node.origin != Origin::kCore) continue;
      node.core_index = uint8_t(index);
      node.core_supertypes = core_supertypes(index);
      node.links = node.lists_app_types = node.lists_superclasses = true;
      node.lists_interfaces = core.supertypes.empty();
      node.may_have_finalizer = core.kind != CoreClass::kExtensible && !is_plain_core_class(core);
    }
  }

  void add_app_classes() {
    for (uint32_t file = 0; file < program_.files.size(); ++file) {
      const uint32_t module = program_.files[file].module;
      out_.file_modules_.push_back(module);
      for (const dex::Class& definition : program_.files[file].classes) {
        TypeNode& node = nodes_[definition.type];
        if (node.definition == nullptr) {
          add_app_class(definition, file);
          continue;
        }
        node.has_copies = true;
        // The base comes first. Which of two features does depends on what is installed.
        if (node.origin == Origin::kApp && node.module != 0 && node.module != module) {
          node.origin = Origin::kUnknown;
        }
      }
    }
  }

  void add_app_class(const dex::Class& definition, uint32_t file) {
    TypeNode& node = nodes_[definition.type];
    node.definition = &definition;
    const std::string_view name = symbols_.descriptor(definition.type);
    if (!name.starts_with('L') || platform_may_define(name) ||
        (input_.library != nullptr && input_.library->contains(name)) ||
        !declare(definition.type, definition.fields, out_.fields_) ||
        !declare(definition.type, definition.methods, out_.methods_)) {
      return;
    }
    node.origin = Origin::kApp;
    node.flags = definition.flags;
    node.superclass = definition.superclass;
    node.file = file;
    node.module = program_.files[file].module;
    const std::string_view package = name.substr(0, name.rfind('/') + 1);
    const auto [entry, added] = packages_[node.module].try_emplace(package, package_count_);
    package_count_ += added ? 1 : 0;
    node.package = entry->second;
  }

  TypeId owner_of(dex::FieldId id) const { return symbols_.field(id).owner; }
  TypeId owner_of(dex::MethodId id) const { return symbols_.method(id).owner; }

  // Fails if a member is declared twice, or is another class's.
  template <class Member, class Table>
  bool declare(TypeId owner, std::span<Member> members, Table& table) {
    for (const Member& member : members) {
      if (owner_of(member.id) != owner || table[member.id] != nullptr) return false;
      table[member.id] = &member;
    }
    return true;
  }

  void add_other_types() {
    std::vector<TypeId> missing;
    for (TypeId type(0); type.index < nodes_.size(); ++type.index) {
      TypeNode& node = nodes_[type];
      const std::string_view name = symbols_.descriptor(type);
      if (name.starts_with('[')) {
        node = {.origin = Origin::kArray, .element = type};
        while (symbols_.component(node.element)) node.element = symbols_.component(node.element);
      } else if (!name.starts_with('L')) {
        node = {.origin = Origin::kPrimitive, .links = name != "V"};
        node.flags = dex::kAccPublic | dex::kAccFinal;
      } else if (node.origin == Origin::kUnknown && node.definition == nullptr) {
        node.lists_app_types = platform_may_define(name);
        missing.push_back(type);
      }
    }
    if (input_.library == nullptr) return;
    input_.parallel_for(missing.size(), [&](size_t index) {
      const auto flags = input_.library->class_flags(symbols_.descriptor(missing[index]));
      if (!flags) return;
      nodes_[missing[index]].origin = Origin::kLibrary;
      nodes_[missing[index]].flags = *flags;
    });
  }

  // A depth-first walk, in which a class that is still open when its subtype links is on a cycle.
  void link_app_classes() {
    OverrideChecker overrides(out_, program_);
    std::vector<TypeId> stack;
    const auto push = [&](TypeId type) {
      if (type && nodes_[type].origin == Origin::kApp && states_[type] == State::kWaiting) {
        stack.push_back(type);
      }
    };
    for (TypeId root(0); root.index < nodes_.size(); ++root.index) {
      for (push(root); !stack.empty();) {
        const TypeId type = stack.back();
        if (states_[type] == State::kWaiting) {
          states_[type] = State::kOpen;
          push(nodes_[type].superclass);
          for (const TypeId interface : nodes_[type].definition->interfaces) push(interface);
          continue;
        }
        stack.pop_back();
        if (states_[type] == State::kOpen) finish(type, overrides);
      }
    }
  }

  void finish(TypeId type, const OverrideChecker& overrides) {
    TypeNode& node = nodes_[type];
    const ir::Answer legal = inherit_all(type) ? overrides.check(type) : ir::Answer::kNo;
    if (legal == ir::Answer::kNo) {
      states_[type] = State::kIllegal;
      node = {.definition = node.definition};
      return;
    }
    states_[type] = State::kLegal;
    node.links &= legal == ir::Answer::kYes;
    node.may_have_finalizer |= std::ranges::any_of(node.definition->methods, [&](auto& method) {
      return symbols_.method(method.id).name == finalize_;
    });
    out_.app_classes_.push_back(type);
  }

  bool inherit_all(TypeId type) {
    TypeNode& node = nodes_[type];
    if (!node.superclass || (node.is_interface() && node.superclass != out_.object_)) return false;
    if (node.definition->interfaces.size() > Hierarchy::kMaxSupertypes) return false;
    node.links = node.lists_app_types = node.lists_superclasses = node.lists_interfaces = true;
    listed_.clear();
    if (!inherit(node, node.superclass, false)) return false;
    for (const TypeId interface : node.definition->interfaces) {
      if (!inherit(node, interface, true)) return false;
    }
    node.first_supertype = uint32_t(out_.supertypes_.size());
    node.supertype_count = uint32_t(listed_.size());
    out_.supertypes_.insert(out_.supertypes_.end(), listed_.begin(), listed_.end());
    return true;
  }

  // False if the edge is illegal.
  bool inherit(TypeNode& node, TypeId supertype, bool as_interface) {
    if (states_[supertype] == State::kOpen || states_[supertype] == State::kIllegal) return false;
    const TypeNode& above = out_.node({.module = node.module}, supertype);
    if (above.origin == Origin::kArray || above.origin == Origin::kPrimitive) return false;
    if (above.origin == Origin::kApp || above.origin == Origin::kCore) {
      const bool accessible = (above.flags & dex::kAccPublic) != 0 || above.package == node.package;
      if (!accessible || above.is_interface() != as_interface) return false;
      if ((above.flags & dex::kAccFinal) != 0) return false;
    }
    node.links &= above.links;
    node.lists_app_types &= above.lists_app_types;
    node.lists_interfaces &= above.lists_interfaces;
    node.core_supertypes |= above.core_supertypes;
    if (!as_interface) {
      node.lists_superclasses = above.lists_superclasses;
      node.may_have_finalizer = above.may_have_finalizer;
    }
    if (above.origin == Origin::kCore) {
      node.links &= as_interface || core_classes()[above.core_index].kind == CoreClass::kExtensible;
      return true;
    }
    list(node, supertype);
    for (const TypeId inherited : out_.supertypes(above)) list(node, inherited);
    return listed_.size() <= Hierarchy::kMaxSupertypes;
  }

  void list(const TypeNode& node, TypeId supertype) {
    if (std::exchange(listed_for_[supertype], &node) != &node) listed_.push_back(supertype);
  }

  Hierarchy& out_;
  IdVector<TypeId, TypeNode>& nodes_;
  const dex::Symbols& symbols_;
  const dex::Program& program_;
  const LinkInput& input_;
  dex::StringId finalize_;
  IdVector<TypeId, State> states_;
  std::unordered_map<uint32_t, std::unordered_map<std::string_view, uint32_t>> packages_;
  uint32_t package_count_ = 0;
  std::vector<TypeId> listed_;  // The supertypes of the class being linked.
  IdVector<TypeId, const TypeNode*> listed_for_;
};

Hierarchy::Hierarchy(const dex::Program& program, const LinkInput& input,
                     std::span<const TypeId> unverifiable)
    : symbols_(program.symbols),
      nodes_(symbols_.type_count()),
      object_(symbols_.find_type("Ljava/lang/Object;")),
      methods_(symbols_.method_count()),
      fields_(symbols_.field_count()) {
  HierarchyBuilder(*this, program, input).build(unverifiable);
}

}  // namespace dexmill::passes::linking
