#include "formats/mapping/original_names.h"

#include <algorithm>
#include <map>
#include <tuple>

#include "formats/mapping/java_names.h"
#include "formats/mapping/notes.h"

namespace dexmill::mapping {
namespace {

std::string descriptor_of(const Member& member) {
  std::string descriptor;
  if (member.is_method) {
    descriptor += '(';
    append_descriptors(descriptor, member.original.parameters);
    descriptor += ')';
  }
  append_descriptors(descriptor, member.original.type);
  return descriptor;
}

std::pair<std::string_view, bool> name_and_kind(const ListedMember& member) {
  return {member.line->new_name, member.line->is_method};
}

auto identity(const ListedMember& member) {
  const Signature& original = member.line->original;
  return std::tuple(name_and_kind(member), original.name, original.parameters, original.type,
                    original.owner);
}

}  // namespace

ListedMembers::ListedMembers(const Mapping& mapping, std::span<const Member> members)
    : mapping_(mapping) {
  const auto absorbs = [](ListedMember& kept, const ListedMember& next) {
    const bool same =
        identity(kept) == identity(next) &&
        (kept.residual.empty() || next.residual.empty() || kept.residual == next.residual);
    if (same && kept.residual.empty()) kept.residual = next.residual;
    return same;
  };
  std::vector<ListedMember> runs;
  while (!members.empty()) {
    const Stack stack = take_stack(members);
    ListedMember listed{&stack.back()};
    for (const Member& frame : stack) {
      const std::string_view note = find_note(frame.comments, kResidualNote);
      if (!note.empty()) listed.residual = value_of(note, "signature");
    }
    if (runs.empty() || !absorbs(runs.back(), listed)) runs.push_back(listed);
  }
  std::ranges::stable_sort(runs, {}, identity);
  for (const ListedMember& run : runs) {
    if (listed_.empty() || !absorbs(listed_.back(), run)) listed_.push_back(run);
  }
}

const ListedMember* ListedMembers::find(std::string_view name, std::string_view descriptor,
                                        bool is_only) const {
  const std::string key = utf8(name);
  const auto named = std::ranges::equal_range(
      listed_, std::pair<std::string_view, bool>(key, descriptor.starts_with('(')), {},
      name_and_kind);
  if (named.empty()) return nullptr;
  if (is_only && named.size() == 1) return &named.front();
  const std::string original = mapping_.original_descriptor(descriptor);
  const std::string residual = utf8(descriptor);
  const auto found = std::ranges::find_if(named, [&](const ListedMember& member) {
    return member.residual.empty() ? descriptor_of(*member.line) == original
                                   : member.residual == residual;
  });
  return found == named.end() ? nullptr : &*found;
}

OriginalClass original_names(const Mapping& mapping, const dex::Symbols& symbols,
                             const dex::Class& input) {
  const std::string_view type = symbols.descriptor(input.type);
  const MappedClass* mapped = mapping.find(java_type(type));
  const std::vector<Member> members = mapped != nullptr ? mapped->members() : std::vector<Member>();
  const ListedMembers listed(mapping, members);
  OriginalClass original{mapping.original_descriptor(type)};

  std::map<dex::StringId, uint32_t> uses;
  const auto look_up = [&](dex::StringId name, std::string_view descriptor) -> OriginalMember {
    const ListedMember* found = listed.find(symbols.text(name), descriptor, uses[name] == 1);
    if (found == nullptr) {
      return {original.descriptor, std::string(symbols.text(name)),
              mapping.original_descriptor(descriptor)};
    }
    const Signature& was = found->line->original;
    OriginalMember member{was.owner.empty() ? original.descriptor : descriptor_of(was.owner), "",
                          descriptor_of(*found->line)};
    append_mutf8(member.name, was.name);
    return member;
  };
  for (const dex::Field& field : input.fields) ++uses[symbols.field(field.id).name];
  for (const dex::Field& field : input.fields) {
    const dex::FieldRef& ref = symbols.field(field.id);
    original.fields.push_back(look_up(ref.name, symbols.descriptor(ref.type)));
  }
  uses.clear();
  for (const dex::Method& method : input.methods) ++uses[symbols.method(method.id).name];
  for (const dex::Method& method : input.methods) {
    const dex::MethodRef& ref = symbols.method(method.id);
    original.methods.push_back(look_up(ref.name, symbols.spell(ref.proto)));
  }
  return original;
}

InputNames::InputNames(const Mapping& mapping, const dex::Program& program,
                       const ParallelFor& parallel_for) {
  std::vector<const dex::Class*> classes;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& input : file.classes) classes.push_back(&input);
  }
  std::vector<OriginalClass> originals(classes.size());
  parallel_for(classes.size(), [&](size_t index) {
    originals[index] = original_names(mapping, program.symbols, *classes[index]);
  });
  const auto add_all = [&](const std::vector<OriginalMember>& names, const auto& members) {
    for (size_t index = 0; index < names.size(); ++index) {
      const OriginalMember& was = names[index];
      ids_.emplace(was.owner + '.' + was.name + ':' + was.descriptor, members[index].id.index);
    }
  };
  for (size_t index = 0; index < classes.size(); ++index) {
    const OriginalClass original = std::move(originals[index]);
    ids_.emplace(original.descriptor, classes[index]->type.index);
    add_all(original.fields, classes[index]->fields);
    add_all(original.methods, classes[index]->methods);
  }
}

uint32_t InputNames::find(const std::string& original) const {
  const auto found = ids_.find(original);
  return found == ids_.end() ? dex::TypeId::kNone : found->second;
}

}  // namespace dexmill::mapping
