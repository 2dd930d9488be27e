#include "passes/world/class_index.h"

#include <algorithm>
#include <array>
#include <utility>

namespace dexmill::passes {
namespace {

constexpr size_t kFewClasses = 32;

bool end_precedes(std::string_view left, std::string_view right) {
  return std::lexicographical_compare(left.rbegin(), left.rend(), right.rbegin(), right.rend());
}

size_t total_size(const auto& lists) {
  size_t size = 0;
  for (const auto& list : lists) size += list.size();
  return size;
}

}  // namespace

void ClassIndex::Names::sort_starts() { std::ranges::stable_sort(by_start, {}, &Entry::name); }

void ClassIndex::Names::sort_ends() {
  by_end = by_start;
  std::ranges::stable_sort(by_end, end_precedes, &Entry::name);
}

ClassIndex::Entries ClassIndex::Names::find(const rules::NamePattern& pattern,
                                            const rules::Captures& captures) const {
  const rules::NamePattern::Ends ends = pattern.ends(captures);
  const size_t length = ends.is_exact ? std::string_view::npos : ends.prefix.size();
  const Entries starting =
      std::ranges::equal_range(by_start, std::string_view(ends.prefix), {},
                               [&](const Entry& entry) { return entry.name.substr(0, length); });
  if (ends.is_exact || by_end.empty()) return starting;
  const Entries ending = std::ranges::equal_range(
      by_end, std::string_view(ends.suffix), end_precedes, [&](const Entry& entry) {
        return entry.name.substr(entry.name.size() -
                                 std::min(entry.name.size(), ends.suffix.size()));
      });
  return ending.size() < starting.size() ? ending : starting;
}

ClassIndex::ClassIndex(const NamedTypes& types) : types_(types) {
  for (size_t index = 0; index < types.size(); ++index) {
    const dex::TypeId id(index);
    const NamedType& type = types[id];
    if (type.is_defined() || !type.subtypes.empty()) classes_.by_start.push_back({type.name, id});
  }
  classes_.sort_starts();
}

void ClassIndex::add_details(const ParallelFor& parallel_for) {
  if (std::exchange(has_details_, true)) return;
  for (const dex::TypeId id : types_.defined()) {
    const auto add = [id](Names& names, std::string_view name) {
      names.by_start.push_back({name, id});
    };
    types_[id].for_each_annotation(
        [&](dex::TypeId annotation) { add(class_annotations_, types_[annotation].name); });
    for (const NamedMember& member : types_[id].members) {
      add(member_names_, member.name);
      add(member_types_, member.type);
      for (const std::string_view parameter : member.parameters) add(member_types_, parameter);
      member.for_each_annotation(
          [&](dex::TypeId annotation) { add(member_types_, types_[annotation].name); });
    }
  }
  const std::array all = {&member_types_, &member_names_, &class_annotations_, &classes_};
  parallel_for(all.size(), [&](size_t index) {
    all[index]->sort_starts();
    if (all[index] != &member_types_) all[index]->sort_ends();
  });
}

std::vector<ClassIndex::Entries> ClassIndex::by_name(const rules::NameList& list,
                                                     const rules::Captures& captures) const {
  if (list.accepts_the_rest()) return {classes_.by_start};
  std::vector<Entries> found;
  for (const rules::NameList::Entry& entry : list.entries) {
    if (!entry.negated) found.push_back(classes_.find(entry.pattern, captures));
  }
  return found;
}

ClassIndex::Entries ClassIndex::by_member(const rules::MemberSpec& spec,
                                          const rules::Captures& captures) const {
  Entries fewest = member_names_.find(spec.name, captures);
  const auto consider = [&](const rules::NamePattern& type) {
    const Entries entries = member_types_.find(type, captures);
    if (entries.size() < fewest.size()) fewest = entries;
  };
  consider(spec.type);
  for (const rules::NamePattern& annotation : spec.qualifiers.annotations) consider(annotation);
  for (const std::optional<rules::NamePattern>& parameter : spec.parameters) {
    if (parameter) consider(*parameter);
  }
  return fewest;
}

bool ClassIndex::is_wide(const rules::ClassSpec& spec, const rules::Captures& captures) const {
  return total_size(by_name(spec.names, captures)) > classes_.by_start.size() / 8 + kFewClasses;
}

// Gives up once there are more than `limit`.
bool ClassIndex::insert_with_subtypes(std::span<const Entries> roots, size_t limit,
                                      TypeSet& found) const {
  if (total_size(roots) > limit) return false;
  found.clear();
  for (const Entries entries : roots) {
    for (const Entry& entry : entries) found.insert(entry.type);
  }
  for (size_t next = 0; next < found.size() && found.size() <= limit; ++next) {
    for (const dex::TypeId subtype : types_[found[next]].subtypes) found.insert(subtype);
  }
  return found.size() <= limit;
}

void ClassIndex::find(const rules::ClassSpec& spec, Needs needs, const rules::Captures& captures,
                      std::span<const dex::TypeId> hiding, TypeSet& found) const {
  std::vector<Entries> fewest = by_name(spec.names, captures);
  const auto consider = [&](Entries entries) {
    if (entries.size() < total_size(fewest)) fewest = {entries};
  };
  if (has_details_ && total_size(fewest) > kFewClasses) {
    for (const rules::NamePattern& annotation : spec.qualifiers.annotations) {
      consider(class_annotations_.find(annotation, captures));
    }
    std::vector<Entries> owners;
    for (const rules::MemberSpec& member : spec.members) {
      if (needs == Needs::kEveryMember) consider(by_member(member, captures));
      if (needs == Needs::kSomeMember) owners.push_back(by_member(member, captures));
    }
    const size_t limit = spec.extends ? kFewClasses : total_size(fewest);
    if (!owners.empty() && insert_with_subtypes(owners, limit, found)) return;
  }
  if (spec.extends && total_size(fewest) > kFewClasses) {
    std::vector<Entry> unresolved;
    for (const dex::TypeId type : hiding) unresolved.push_back({.type = type});
    const std::array roots = {classes_.find(spec.extends->name, captures), Entries(unresolved)};
    if (insert_with_subtypes(roots, total_size(fewest), found)) return;
  }
  found.clear();
  for (const Entries entries : fewest) {
    for (const Entry& entry : entries) found.insert(entry.type);
  }
}

bool ClassIndex::is_only_in_input(std::string_view name) const {
  const auto found = std::ranges::lower_bound(classes_.by_start, name, {}, &Entry::name);
  return found != classes_.by_start.end() && found->name == name &&
         types_[found->type].is_defined() && !types_[found->type].may_be_platform;
}

}  // namespace dexmill::passes
