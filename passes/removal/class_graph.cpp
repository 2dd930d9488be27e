#include "passes/removal/class_graph.h"

#include <utility>

#include "passes/facts/hierarchy.h"

namespace dexmill::passes::removal {
namespace {

using dex::TypeId;

// A class with more is irregular, which bounds every walk up the hierarchy.
constexpr size_t kMaxSupertypes = 256;

uint64_t bloom_bit(dex::StringId name) { return uint64_t{1} << (name.index % 64); }

}  // namespace

ClassGraph::ClassGraph(const dex::Program& program, const LibraryTypes* library,
                       std::span<const TypeId> unverifiable)
    : program_(program),
      initializer_name_(symbols().find_string("<clinit>")),
      finalizer_name_(symbols().find_string("finalize")),
      nodes_(symbols().type_count()),
      states_(symbols().type_count(), State::kWaiting),
      listed_for_(symbols().type_count()),
      methods_(symbols().method_count()),
      fields_(symbols().field_count()) {
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& definition : file.classes) define(definition, file.module, library);
  }
  for (const TypeId type : unverifiable) nodes_[type].is_irregular = true;
  link_all(library);
}

void ClassGraph::define(const dex::Class& definition, uint32_t module,
                        const LibraryTypes* library) {
  ClassNode& node = nodes_[definition.type];
  if (node.definition != nullptr) {
    node.is_irregular = true;
    later_copies_.emplace(definition.type, &definition);
  } else {
    const std::string_view name = symbols().descriptor(definition.type);
    defined_types_.push_back(definition.type);
    node.definition = &definition;
    node.module = module;
    node.is_irregular = !name.starts_with('L');
    node.is_opaque =
        linking::platform_may_define(name) || (library != nullptr && library->contains(name));
  }
  const auto declare = [&](const auto& member, auto& table) {
    node.is_irregular |= owner(member.id) != definition.type || table[member.id] != nullptr;
    if (table[member.id] == nullptr) table[member.id] = &member;
  };
  for (const dex::Field& field : definition.fields) declare(field, fields_);
  for (const dex::Method& method : definition.methods) {
    declare(method, methods_);
    const dex::StringId name = symbols().method(method.id).name;
    node.method_names |= bloom_bit(name);
    if (name == finalizer_name_) node.traits |= kMayHaveFinalizer;
    if (name != initializer_name_) continue;
    node.is_irregular |= bool(node.initializer);
    node.initializer = method.id;
  }
}

void ClassGraph::list_parents(TypeId type, std::vector<TypeId>& parents) const {
  const ClassNode& node = nodes_[type];
  parents.clear();
  if (node.library != nullptr) parents = node.library->parents;
  if (node.definition == nullptr) return;
  parents.assign(node.definition->interfaces.begin(), node.definition->interfaces.end());
  if (node.definition->superclass) parents.push_back(node.definition->superclass);
}

// A depth-first walk, in which a type that is still open when its subtype links is on a cycle.
void ClassGraph::link_all(const LibraryTypes* library) {
  std::vector<TypeId> stack(defined_types_.rbegin(), defined_types_.rend());
  std::vector<TypeId> parents;
  while (!stack.empty()) {
    const TypeId type = stack.back();
    if (states_[type] == State::kWaiting) {
      states_[type] = State::kOpen;
      if (nodes_[type].definition == nullptr && library != nullptr) {
        nodes_[type].library = library->find(type);
      }
      list_parents(type, parents);
      for (const TypeId parent : parents) {
        if (states_[parent] == State::kWaiting) stack.push_back(parent);
      }
      continue;
    }
    stack.pop_back();
    if (states_[type] == State::kLinked) continue;
    list_parents(type, parents);
    link(type, parents);
    states_[type] = State::kLinked;
  }
}

bool ClassGraph::narrows_access(const ClassNode& node) const {
  constexpr uint32_t kVisible = dex::kAccPublic | dex::kAccProtected;
  return std::ranges::any_of(node.definition->methods, [&](const dex::Method& method) {
    if ((method.flags & kVisible) != 0 || !linking::is_virtual(method.flags)) return false;
    const dex::MethodRef& name = symbols().method(method.id);
    const dex::Method* above = resolve({node.superclass, name.name, name.proto});
    return above != nullptr && (above->flags & kVisible) != 0;
  });
}

uint8_t ClassGraph::own_traits(TypeId type) const {
  const ClassNode& node = nodes_[type];
  if (node.definition != nullptr) {
    const bool initializes = node.initializer && node.has_flag(dex::kAccInterface) &&
                             std::ranges::any_of(node.definition->methods, is_default_method);
    return initializes ? kInitializesInterface : 0;
  }
  const std::string_view name = symbols().descriptor(type);
  if (node.library == nullptr || !node.library->is_known) {
    const bool is_android = name.starts_with("Landroid/");
    return kUnknownSupertype | kLibrarySupertype | kMayHaveFinalizer |
           (is_android ? kAndroidSupertype : kMayBeSerializable);
  }
  if (node.library->is_plain) return name == "Ljava/io/Serializable;" ? kMayBeSerializable : 0;
  if (name == "Ljava/lang/Comparable;") return 0;
  return kLibrarySupertype | (name.starts_with("Landroid/") ? kAndroidSupertype : 0) |
         (node.library->has_finalizer ? kMayHaveFinalizer : 0);
}

void ClassGraph::link(TypeId type, std::span<const TypeId> parents) {
  ClassNode& node = nodes_[type];
  node.traits |= own_traits(type);
  node.first_supertype = uint32_t(supertypes_.size());
  supertypes_.push_back(type);
  bool is_legal = true;
  for (const TypeId parent : parents) {
    const ClassNode& above = nodes_[parent];
    is_legal = is_legal && states_[parent] == State::kLinked &&
               supertypes_.size() - node.first_supertype + above.supertype_count <= kMaxSupertypes;
    if (!is_legal) break;
    node.traits |= above.traits;
    if (above.is_opaque || above.is_irregular) node.traits |= kUnknownSupertype | kLibrarySupertype;
    for (uint32_t at = 0; at < above.supertype_count; ++at) {
      const TypeId inherited = supertypes_[above.first_supertype + at];
      if (std::exchange(listed_for_[inherited], type) != type) supertypes_.push_back(inherited);
    }
  }
  if (!is_legal) {
    node.is_irregular = true;
    node.traits |= kUnknownSupertype | kLibrarySupertype | kMayBeSerializable | kMayHaveFinalizer;
    supertypes_.resize(node.first_supertype + 1);
  } else if (node.definition != nullptr) {
    node.superclass = node.definition->superclass;
    if (narrows_access(node)) node.traits |= kNarrowsAccess;
  }
  node.supertype_count = uint16_t(supertypes_.size() - node.first_supertype);
}

std::vector<const dex::Class*> ClassGraph::copies(TypeId type) const {
  std::vector<const dex::Class*> all{nodes_[type].definition};
  for (auto [copy, end] = later_copies_.equal_range(type); copy != end; ++copy) {
    all.push_back(copy->second);
  }
  return all;
}

const dex::Method* ClassGraph::declared(const dex::MethodRef& method) const {
  if (!method.name || (nodes_[method.owner].method_names & bloom_bit(method.name)) == 0) {
    return nullptr;
  }
  const dex::MethodId id = symbols().find_method(method);
  return id ? methods_[id] : nullptr;
}

const dex::Field* ClassGraph::declared(const dex::FieldRef& field) const {
  if (nodes_[field.owner].definition == nullptr) return nullptr;
  const dex::FieldId id = symbols().find_field(field);
  return id ? fields_[id] : nullptr;
}

const dex::Method* ClassGraph::resolve(dex::MethodRef method) const {
  for (; method.owner; method.owner = nodes_[method.owner].superclass) {
    if (const dex::Method* found = declared(method)) return found;
  }
  return nullptr;
}

void ClassGraph::find_in_interfaces(dex::MethodRef method,
                                    std::vector<const dex::Method*>& found) const {
  found.clear();
  for (const TypeId supertype : supertypes(method.owner)) {
    if (!nodes_[supertype].has_flag(dex::kAccInterface)) continue;
    method.owner = supertype;
    const dex::Method* candidate = declared(method);
    if (candidate != nullptr && linking::is_virtual(candidate->flags)) found.push_back(candidate);
  }
}

bool ClassGraph::in_same_package(TypeId one, TypeId other) const {
  const auto package = [&](TypeId type) {
    const std::string_view name = symbols().descriptor(type);
    return name.substr(0, name.rfind('/') + 1);
  };
  return nodes_[one].module == nodes_[other].module && package(one) == package(other);
}

}  // namespace dexmill::passes::removal
