// Resolves every field and method reference once. A search that meets a class whose members are
// not all known ends without an answer.
#include <algorithm>
#include <map>
#include <unordered_set>

#include "passes/facts/members.h"

namespace dexmill::passes::linking {

using dex::FieldId;
using dex::MethodId;
using dex::TypeId;

class MemberResolver {
 public:
  MemberResolver(Members& members, const dex::Program& program, const LinkInput& input)
      : out_(members),
        hierarchy_(members.hierarchy_),
        symbols_(program.symbols),
        program_(program),
        input_(input),
        core_methods_(index_by_name(core_methods())),
        core_fields_(index_by_name(core_fields())) {
    for (size_t index = 0; index < core_classes().size(); ++index) {
      const CoreClass& core = core_classes()[index];
      if (core.kind != CoreClass::kInterface) continue;
      for (std::string_view names = core.guarded; !names.empty();) {
        interface_members_[symbols_.find_string(take_word(names)).index].set(index);
      }
    }
  }

  void resolve() {
    constexpr size_t kChunk = 4096;
    const size_t count = std::max(out_.fields_.size(), out_.methods_.size());
    for_each_in_chunks(input_.parallel_for, count, kChunk, [&](size_t index) {
      if (index < out_.fields_.size()) out_.fields_[FieldId(index)] = resolve(FieldId(index));
      if (index < out_.methods_.size()) out_.methods_[MethodId(index)] = resolve(MethodId(index));
    });
    if (input_.library != nullptr) resolve_library_fields();
    apply_options();
  }

 private:
  struct CoreMember {
    const CoreMembers* row;
    size_t owner;
    std::string_view type;
  };
  using CoreIndex = std::unordered_multimap<uint32_t, CoreMember>;

  CoreIndex index_by_name(std::span<const CoreMembers> rows) const {
    CoreIndex index;
    for (const CoreMembers& row : rows) {
      if (row.since > std::max(input_.min_sdk, 1U)) continue;
      const size_t owner = core_index(row.owner);
      for (std::string_view members = row.members; !members.empty();) {
        const std::string_view member = take_word(members);
        const size_t colon = member.find(':');
        const dex::StringId name = symbols_.find_string(member.substr(0, colon));
        if (name) index.emplace(name.index, CoreMember{&row, owner, member.substr(colon + 1)});
      }
    }
    return index;
  }

  MethodTarget resolve(MethodId id) const {
    dex::MethodRef method = symbols_.method(id);
    const TypeNode& named = hierarchy_.node(method.owner);
    const Viewpoint from{.module = named.module};
    const std::string_view name = symbols_.text(method.name);
    const bool is_constructor = name.starts_with('<');
    if (is_constructor && name != "<init>") return {};

    for (const TypeNode* node = &named; node->origin != Origin::kCore;) {
      if (node->origin != Origin::kApp) return {};
      const dex::Method* found =
          node == &named ? hierarchy_.declared(id) : hierarchy_.declared(method);
      if (found != nullptr) {
        // Older files cannot have methods with code in an interface.
        const bool is_allowed = !node->is_interface() || found->code == nullptr ||
                                program_.files[node->file].version >= 37;
        if (!is_allowed) return {};
        return {.origin = Origin::kApp,
                .flags = found->flags | (is_constructor ? dex::kAccConstructor : 0U),
                .declaring_class = method.owner,
                .definition = found->id};
      }
      if (is_constructor || node->is_interface()) return {};
      method.owner = node->superclass;
      node = &hierarchy_.node(from, method.owner);
    }
    return resolve_in_core(id, method);
  }

  // Core classes between the one named and the one in the table may declare the method too,
  // unless it is final.
  MethodTarget resolve_in_core(MethodId id, const dex::MethodRef& method) const {
    const TypeNode& node = hierarchy_.node(method.owner);
    if (node.is_interface()) return {};
    for (auto [entry, end] = core_methods_.equal_range(method.name.index); entry != end; ++entry) {
      const auto& [row, owner, type] = entry->second;
      const bool is_inherited = (row->flags & dex::kAccFinal) != 0 && node.core_supertypes[owner];
      if ((owner != node.core_index && !is_inherited) || symbols_.spell(method.proto) != type)
        continue;
      return {.origin = Origin::kCore,
              .behaviour = row->behaviour,
              .flags = row->flags,
              .declaring_class = hierarchy_.core_type(owner),
              .definition = id};
    }
    return {};
  }

  const dex::Field* declared(const dex::FieldRef& field) const {
    const FieldId id = symbols_.find_field(field);
    return id ? hierarchy_.declared(id) : nullptr;
  }

  // A class comes first, then its interfaces, then its superclass.
  FieldTarget resolve(FieldId id) const {
    dex::FieldRef field = symbols_.field(id);
    const TypeNode& named = hierarchy_.node(field.owner);
    if (named.origin == Origin::kCore) return resolve_in_core(named, field);
    if (named.origin != Origin::kApp) return {};
    if (const dex::Field* own = hierarchy_.declared(id)) return target_of(*own);

    const auto in_core = interface_members_.find(field.name.index);
    if (in_core != interface_members_.end() && (in_core->second & named.core_supertypes).any())
      return {};

    const Viewpoint from{.module = named.module};
    std::vector<TypeId> pending{field.owner};
    for (size_t budget = 2 * Hierarchy::kMaxSupertypes; budget > 0 && !pending.empty(); --budget) {
      field.owner = pending.back();
      pending.pop_back();
      const TypeNode& node = hierarchy_.node(from, field.owner);
      if (node.origin == Origin::kCore && node.is_interface()) continue;
      if (node.origin != Origin::kApp) return {};
      if (const dex::Field* found = declared(field)) return target_of(*found);
      if (!node.is_interface()) pending.push_back(node.superclass);
      const std::span<const TypeId> interfaces = node.definition->interfaces;
      pending.insert(pending.end(), interfaces.rbegin(), interfaces.rend());
    }
    return {};
  }

  FieldTarget target_of(const dex::Field& field) const {
    return {.origin = Origin::kApp,
            .flags = field.flags,
            .declaring_class = symbols_.field(field.id).owner,
            .definition = field.id};
  }

  FieldTarget resolve_in_core(const TypeNode& named, const dex::FieldRef& field) const {
    for (auto [entry, end] = core_fields_.equal_range(field.name.index); entry != end; ++entry) {
      const auto& [row, owner, type] = entry->second;
      if (owner != named.core_index || symbols_.descriptor(field.type) != type) continue;
      return {.origin = Origin::kCore,
              .is_constant = row->behaviour.effects == 0,
              .flags = row->flags,
              .declaring_class = field.owner};
    }
    return {};
  }

  // Only a field that the named class declares: a library omits what is hidden in between.
  void resolve_library_fields() {
    std::map<TypeId, std::vector<FieldId>> by_owner;
    for (FieldId id(0); id.index < out_.fields_.size(); ++id.index) {
      const TypeId owner = symbols_.field(id).owner;
      const Origin origin = hierarchy_.node(owner).origin;
      if (out_.fields_[id].origin == Origin::kUnknown &&
          (origin == Origin::kLibrary || origin == Origin::kCore)) {
        by_owner[owner].push_back(id);
      }
    }
    const std::vector<std::pair<TypeId, std::vector<FieldId>>> owners(by_owner.begin(),
                                                                      by_owner.end());
    input_.parallel_for(owners.size(), [&](size_t index) {
      const auto& [owner, ids] = owners[index];
      const library::FieldFlags& fields = input_.library->fields(symbols_.descriptor(owner));
      for (const FieldId id : ids) {
        const dex::FieldRef& field = symbols_.field(id);
        const auto found = fields.find(
            library::field_key(symbols_.text(field.name), symbols_.descriptor(field.type)));
        if (found == fields.end()) continue;
        out_.fields_[id] = {
            .origin = Origin::kLibrary, .flags = found->second, .declaring_class = owner};
      }
    });
  }

  void apply_options() {
    for (const std::string& spelling : input_.options.pure_methods) {
      const MethodId id = symbols_.find_method(spelling);
      if (id && symbols_.text(symbols_.method(id).name) != "reachabilityFence") {
        out_.methods_[id].is_declared_pure = true;
      }
    }
    std::unordered_set<uint32_t> names;
    for (const std::string& name : input_.options.finalish_field_names) {
      names.insert(symbols_.find_string(name).index);
    }
    if (names.empty()) return;
    for (FieldId id(0); id.index < out_.fields_.size(); ++id.index) {
      out_.fields_[id].is_finalish = names.contains(symbols_.field(id).name.index);
    }
  }

  Members& out_;
  const Hierarchy& hierarchy_;
  const dex::Symbols& symbols_;
  const dex::Program& program_;
  const LinkInput& input_;
  CoreIndex core_methods_;
  CoreIndex core_fields_;
  std::unordered_map<uint32_t, CoreSet> interface_members_;  // By name.
};

Members::Members(const Hierarchy& hierarchy, const dex::Program& program, const LinkInput& input)
    : hierarchy_(hierarchy),
      liveness_(input.world != nullptr && input.world->closed && input.world->may_optimize
                    ? &input.world->liveness
                    : nullptr),
      fields_(program.symbols.field_count()),
      methods_(program.symbols.method_count()) {
  MemberResolver(*this, program, input).resolve();
}

}  // namespace dexmill::passes::linking
