#include "passes/world/named_types.h"

#include <algorithm>
#include <unordered_map>

#include "formats/dex/descriptor.h"
#include "formats/library/library.h"
#include "formats/mapping/java_names.h"
#include "formats/mapping/original_names.h"
#include "formats/rules/rules.h"
#include "passes/facts/core_library.h"

namespace dexmill::passes {
namespace {

constexpr size_t kClassesPerTask = 256;

uint32_t flags_for_rules(const dex::Method& method) {
  constexpr uint32_t kShared = (rules::kBridge | rules::kVarargs) >> rules::kMethodFlagShift;
  const bool is_synchronized = (method.flags & dex::kAccDeclaredSynchronized) != 0;
  return (method.flags & ~kShared) | (method.flags & kShared) << rules::kMethodFlagShift |
         (is_synchronized ? uint32_t{dex::kAccSynchronized} : 0);
}

std::string_view as_utf8(std::string_view mutf8, std::forward_list<std::string>& texts) {
  if (mutf8.find('\xed') == std::string_view::npos) return mutf8;
  mapping::append_utf8(texts.emplace_front(), mutf8);
  return texts.front();
}

}  // namespace

NamedTypes::NamedTypes(const dex::Program& program, const library::Library& library,
                       const mapping::Mapping* mapping, const ParallelFor& parallel_for)
    : symbols_(program.symbols), library_(library), mapping_(mapping) {
  types_.resize(symbols_.type_count());
  for (size_t index = 0; index < types_.size(); ++index) {
    const dex::TypeId id(index);
    const std::string_view descriptor = symbols_.descriptor(id);
    types_[id].name = mapping != nullptr
                          ? mapping::java_type(mapping->original_descriptor(descriptor))
                          : mapping::java_type(descriptor);
    types_[id].may_be_platform = linking::platform_may_define(descriptor);
  }
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& definition : file.classes) {
      if (!types_[definition.type].is_defined()) defined_.push_back(definition.type);
      types_[definition.type].definitions.push_back(&definition);
      if (definition.superclass) link(definition.type, definition.superclass, true);
      for (const dex::TypeId type : definition.interfaces) link(definition.type, type, false);
    }
  }
  link_libraries();
  // From here on the types stay where they are, so their names can be pointed to.
  name_parameters();
  storage_.resize(defined_.size() / kClassesPerTask + 1);
  parallel_for(storage_.size(), [&](size_t task) {
    const size_t end = std::min(defined_.size(), (task + 1) * kClassesPerTask);
    for (size_t index = task * kClassesPerTask; index < end; ++index) {
      name_members(types_[defined_[index]], storage_[task]);
    }
  });
}

void NamedTypes::link(dex::TypeId type, dex::TypeId supertype, bool is_superclass) {
  types_[type].supertypes.push_back(supertype);
  types_[supertype].subtypes.push_back(type);
  types_[supertype].is_superclass |= is_superclass;
}

void NamedTypes::link_libraries() {
  std::vector<std::pair<dex::TypeId, std::string>> pending;
  std::unordered_map<std::string, dex::TypeId> added;
  for (size_t index = 0; index < types_.size(); ++index) {
    const dex::TypeId id(index);
    if (types_[id].subtypes.empty() || types_[id].is_defined()) continue;
    pending.emplace_back(id, symbols_.descriptor(id));
  }
  const auto type_named = [&](const std::string& descriptor) {
    dex::TypeId id = symbols_.find_type(descriptor);
    if (!id) {
      dex::TypeId& slot = added[descriptor];
      if (!slot) {
        slot = types_.add({.name = mapping::java_type(descriptor),
                           .may_be_platform = linking::platform_may_define(descriptor)});
      }
      id = slot;
    }
    if (types_[id].subtypes.empty() && !types_[id].is_defined()) {
      pending.emplace_back(id, descriptor);
    }
    return id;
  };
  while (!pending.empty()) {
    const auto [id, descriptor] = std::move(pending.back());
    pending.pop_back();
    if (descriptor == "Ljava/lang/Object;") continue;
    const std::optional<library::ClassOutline> outline = library_.outline(descriptor);
    if (!outline) {
      types_[id].is_unresolved = true;
      unresolved_.push_back(id);
      continue;
    }
    if (!outline->superclass.empty()) link(id, type_named(outline->superclass), true);
    for (const std::string& name : outline->interfaces) link(id, type_named(name), false);
  }
}

void NamedTypes::name_parameters() {
  for (size_t index = 0; index < symbols_.proto_count(); ++index) {
    first_parameter_.push_back(parameters_.size());
    for (const dex::TypeId type : symbols_.proto(dex::ProtoId(index)).parameters) {
      parameters_.emplace_back(types_[type].name);
    }
  }
}

void NamedTypes::name_members(NamedType& type, Storage& storage) const {
  std::vector<NamedMember>& members = type.members;
  for (const dex::Class* definition : type.definitions) {
    const size_t first = members.size();
    members.reserve(first + definition->fields.size() + definition->methods.size());
    for (const dex::Field& field : definition->fields) {
      const dex::FieldRef& ref = symbols_.field(field.id);
      members.push_back({.name = as_utf8(symbols_.text(ref.name), storage.texts),
                         .type = types_[ref.type].name,
                         .flags = field.flags,
                         .field = &field});
    }
    for (const dex::Method& method : definition->methods) {
      const dex::MethodRef& ref = symbols_.method(method.id);
      const dex::Proto& proto = symbols_.proto(ref.proto);
      members.push_back(
          {.name = as_utf8(symbols_.text(ref.name), storage.texts),
           .type = types_[proto.result].name,
           .parameters =
               std::span(parameters_).subspan(first_parameter_[ref.proto], proto.parameters.size()),
           .flags = flags_for_rules(method),
           .method = &method});
    }
    if (mapping_ != nullptr) restore_names(*definition, std::span(members).subspan(first), storage);
  }
  std::vector<dex::TypeId>& annotations = type.member_annotations;
  for (const NamedMember& member : members) {
    type.member_flags |= member.flags;
    member.for_each_annotation([&](dex::TypeId id) { annotations.push_back(id); });
  }
  std::ranges::sort(annotations);
  annotations.erase(std::ranges::unique(annotations).begin(), annotations.end());
  if (members.size() > NamedType::kMaxUnsorted) {
    std::ranges::stable_sort(members, {}, &NamedMember::name);
  }
}

void NamedTypes::restore_names(const dex::Class& definition, std::span<NamedMember> members,
                               Storage& storage) const {
  const mapping::OriginalClass original = mapping::original_names(*mapping_, symbols_, definition);
  std::string spelling;
  const auto respell = [&](std::string_view& name, std::string_view descriptor) {
    spelling.clear();
    mapping::append_java_type(spelling, descriptor);
    if (spelling != name) name = storage.texts.emplace_front(spelling);
  };
  std::vector<std::string_view> parameters;
  for (size_t index = 0; index < members.size(); ++index) {
    NamedMember& member = members[index];
    const mapping::OriginalMember& was = member.field != nullptr
                                             ? original.fields[index]
                                             : original.methods[index - original.fields.size()];
    if (was.name != member.name) {
      mapping::append_utf8(storage.texts.emplace_front(), was.name);
      member.name = storage.texts.front();
    }
    std::string_view rest = was.descriptor;
    if (member.method != nullptr) {
      rest.remove_prefix(1);
      parameters.clear();
      for (size_t length = 0; (length = dex::descriptor_length(rest)) != 0;) {
        const size_t at = parameters.size();
        respell(parameters.emplace_back(at < member.parameters.size() ? member.parameters[at] : ""),
                rest.substr(0, length));
        rest.remove_prefix(length);
      }
      if (!std::ranges::equal(parameters, member.parameters)) {
        member.parameters = storage.lists.emplace_front(parameters);
      }
      rest.remove_prefix(rest.find(')') + 1);
    }
    respell(member.type, rest);
  }
}

}  // namespace dexmill::passes
