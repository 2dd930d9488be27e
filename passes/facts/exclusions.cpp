#include "passes/facts/exclusions.h"

#include <algorithm>
#include <unordered_map>

namespace dexmill::passes::linking {
namespace {

bool has_any(dex::AnnotationSet annotations, std::span<const dex::TypeId> types) {
  return std::ranges::any_of(annotations, [&](const dex::Annotation* annotation) {
    return std::ranges::find(types, annotation->type) != types.end();
  });
}

}  // namespace

Exclusions::Exclusions(const dex::Program& program, const FactOptions& options)
    : classes_(program.symbols.type_count()) {
  for (const std::string& descriptor : options.no_optimizations_annotations) {
    if (const dex::TypeId type = program.symbols.find_type(descriptor))
      annotations_.push_back(type);
  }
  add_blocklist(program, options.no_optimizations_blocklist);

  const dex::TypeId sensitive =
      program.symbols.find_type("Ldalvik/annotation/optimization/ReachabilitySensitive;");
  if (!sensitive && annotations_.empty()) return;
  const auto is_sensitive = [&](const auto& member) {
    return has_any(member.annotations, {&sensitive, 1});
  };
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      if (has_any(owner.annotations, annotations_) ||
          std::ranges::any_of(owner.fields, is_sensitive) ||
          std::ranges::any_of(owner.methods, is_sensitive)) {
        classes_[owner.type.index] = true;
      }
    }
  }
}

void Exclusions::add_blocklist(const dex::Program& program, std::span<const std::string> prefixes) {
  if (prefixes.empty()) return;
  std::unordered_multimap<uint32_t, uint32_t> subclasses;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes)
      subclasses.emplace(owner.superclass.index, owner.type.index);
  }
  std::vector<uint32_t> pending;
  for (uint32_t type = 0; type < classes_.size(); ++type) {
    const std::string_view name = program.symbols.descriptor(dex::TypeId(type));
    if (std::ranges::any_of(prefixes,
                            [&](const std::string& prefix) { return name.starts_with(prefix); })) {
      pending.push_back(type);
    }
  }
  while (!pending.empty()) {
    const uint32_t type = pending.back();
    pending.pop_back();
    if (classes_[type]) continue;
    classes_[type] = true;
    for (auto [next, end] = subclasses.equal_range(type); next != end; ++next)
      pending.push_back(next->second);
  }
}

bool Exclusions::contains(const dex::Class& owner, const dex::Method& method) const {
  return (owner.type.index < classes_.size() && classes_[owner.type.index]) ||
         (!annotations_.empty() && has_any(method.annotations, annotations_));
}

}  // namespace dexmill::passes::linking
