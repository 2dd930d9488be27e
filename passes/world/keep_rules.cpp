#include "passes/world/keep_rules.h"

#include <algorithm>
#include <array>
#include <set>

#include "passes/world/spec_matcher.h"

namespace dexmill::passes {
namespace {

using rules::Captures;
using rules::KeepRule;
using rules::Keeps;

constexpr size_t kTasks = 8;
// Trying this many rules on every class costs about as much as indexing the members.
constexpr size_t kManyWideRules = 200;
// Of the ways in which one class meets a condition. Beyond it, references stand for anything.
constexpr size_t kMaxCombinations = 4096;

// A rule whose condition holds, with what the condition's wildcards stood for.
struct Instance {
  const KeepRule* rule = nullptr;
  Captures captures;  // Empty if the rule refers to none.
};

std::vector<uint32_t> references_in(const rules::ClassSpec& spec) {
  std::vector<uint32_t> numbers;
  const auto add_all = [&](std::span<const rules::NamePattern> patterns) {
    for (const rules::NamePattern& pattern : patterns) pattern.add_references(numbers);
  };
  add_all(spec.qualifiers.annotations);
  for (const auto& entry : spec.names.entries) entry.pattern.add_references(numbers);
  if (spec.extends) {
    add_all(spec.extends->annotations);
    spec.extends->name.add_references(numbers);
  }
  for (const rules::MemberSpec& member : spec.members) {
    add_all(member.qualifiers.annotations);
    member.type.add_references(numbers);
    member.name.add_references(numbers);
    for (const std::optional<rules::NamePattern>& parameter : member.parameters) {
      if (parameter) parameter->add_references(numbers);
    }
  }
  return numbers;
}

// Each of `ways`, continued with each of the class's matches of `spec`.
std::vector<Captures> with_members(std::vector<Captures> ways, const rules::MemberSpec& spec,
                                   const NamedType& type, const SpecMatcher& matcher) {
  std::vector<Captures> longer;
  for (Captures captures : ways) {
    const bool too_many = matcher.for_each_member(spec, type, captures, [&](const NamedMember&) {
      longer.push_back(captures);
      return longer.size() < kMaxCombinations;
    });
    if (too_many) return ways;
  }
  return longer;
}

void instantiate(const KeepRule& rule, SpecMatcher& matcher, std::vector<Instance>& instances,
                 const NamedTypes& types) {
  const std::vector<uint32_t> used = references_in(rule.target);
  if (!rule.condition) {
    instances.push_back({&rule, Captures(used.empty() ? 0 : rule.target.end_wildcard)});
    return;
  }
  const rules::ClassSpec& condition = *rule.condition;
  // Only the captures that the target refers to tell instances apart.
  std::set<std::vector<std::optional<std::string_view>>> seen;
  const auto add = [&](const Captures& way) {
    std::vector<std::optional<std::string_view>> key;
    key.reserve(used.size());
    for (const uint32_t number : used) {
      key.push_back(way[number].data() != nullptr ? std::optional(way[number]) : std::nullopt);
    }
    if (!seen.insert(std::move(key)).second) return;
    instances.push_back({&rule, used.empty() ? Captures() : way});
  };
  Captures captures(rule.target.end_wildcard);
  matcher.for_each_class(condition, Needs::kEveryMember, captures, [&](dex::TypeId id) {
    std::vector<Captures> ways{captures};
    for (const rules::MemberSpec& member : condition.members) {
      const bool is_used = std::ranges::any_of(used, [&](uint32_t number) {
        return member.first_wildcard <= number && number < member.end_wildcard;
      });
      if (is_used) ways = with_members(std::move(ways), member, types[id], matcher);
    }
    std::ranges::for_each(ways, add);
  });
}

// The pins that some instances give, each with the first rule that gave it.
class Matches {
 public:
  Matches(const NamedTypes& types, const ClassIndex& index)
      : types_(types), matcher_(types, index), matched_(types.size()), inherited_(types.size()) {}

  void match(const Instance& instance) {
    const KeepRule& rule = *(rule_ = instance.rule);
    const bool keeps_class =
        rule.keeps == Keeps::kClassAndMembers || rule.keeps == Keeps::kClassWithMembers;
    const bool has_new_pins = keeps_class && (class_pins() & ~given_to_all_) != 0;
    const Needs needs = rule.keeps == Keeps::kClassWithMembers ? Needs::kEveryMember
                        : has_new_pins                         ? Needs::kNoMember
                                                               : Needs::kSomeMember;
    const bool has_members = !rule.target.members.empty();
    Captures captures = instance.captures;
    matched_.clear();
    inherited_.clear();
    size_t classes = 0;
    matcher_.for_each_class(rule.target, needs, captures, [&](dex::TypeId id) {
      ++classes;
      if (keeps_class) pin(id, class_pins());
      // As ProGuard has it, and R8 outside its full mode.
      if (rule.keeps == Keeps::kClassAndMembers || !has_members) pin_default_constructor(id);
      if (!has_members) return;
      pin_members(id, captures, [](const NamedMember&) { return true; });
      if (captures.empty()) matched_.insert(id);
      if (!rule.is_seed) add_supertypes(id);
    });
    if (rule.keeps == Keeps::kClassAndMembers && classes == types_.defined().size()) {
      given_to_all_ |= class_pins();
    }
    captures = instance.captures;
    pin_inherited(captures);
  }

  void hand_to(Pinner& pinner) const {
    for (const Found& found : found_) {
      pinner.begin(found.rule->origin);
      if (found.table == kClasses) pinner.add(dex::TypeId(found.id), found.pins);
      if (found.table == kFields) pinner.add(dex::FieldId(found.id), found.pins);
      if (found.table == kMethods) pinner.add(dex::MethodId(found.id), found.pins);
    }
  }

 private:
  enum Table : uint8_t { kClasses, kFields, kMethods };
  struct Found {
    const KeepRule* rule;
    uint32_t id;
    Table table;
    uint8_t pins;
  };

  uint8_t class_pins() const { return rule_->allows_shrinking ? uint8_t{kFrozen} : kEntryPoint; }

  void pin(Table table, uint32_t id, uint8_t pins) {
    std::vector<uint8_t>& given = given_[table];
    if (id >= given.size()) given.resize(id + 1);
    if ((pins & ~given[id]) != 0) found_.push_back({rule_, id, table, pins});
    given[id] |= pins;
  }

  void pin(dex::TypeId id, uint8_t pins) {
    while (const dex::TypeId element = types_.symbols().component(id)) id = element;
    if (types_[id].is_defined()) pin(kClasses, id.index, pins);
  }

  void pin(const NamedMember& member) {
    const dex::Symbols& symbols = types_.symbols();
    if (rule_->keeps == Keeps::kFrames) {
      if (member.method != nullptr) pin(kMethods, member.method->id.index, kNotInlined);
    } else if (member.field != nullptr) {
      pin(kFields, member.field->id.index, class_pins());
      if (rule_->includes_descriptor_classes) {
        pin(symbols.field(member.field->id).type, class_pins());
      }
    } else {
      // One that may go if unused must not go by being inlined: reflection may still want it.
      pin(kMethods, member.method->id.index,
          class_pins() | kNotInlined | (rule_->includes_code ? kCodeKept : 0));
      if (!rule_->includes_descriptor_classes) return;
      const dex::Proto& proto = symbols.proto(symbols.method(member.method->id).proto);
      pin(proto.result, class_pins());
      for (const dex::TypeId parameter : proto.parameters) pin(parameter, class_pins());
    }
  }

  void pin_default_constructor(dex::TypeId id) {
    if (rule_->keeps == Keeps::kFrames) return;
    Captures none;
    matcher_.for_each_member(default_constructor_, types_[id], none, [&](const NamedMember& found) {
      pin(kMethods, found.method->id.index, class_pins());
      return true;
    });
  }

  // Members do not see one another's captures, which would depend on the order of matching.
  void pin_members(dex::TypeId id, Captures& captures, const auto& is_wanted) {
    for (const rules::MemberSpec& spec : rule_->target.members) {
      matcher_.for_each_member(spec, types_[id], captures, [&](const NamedMember& member) {
        if (is_wanted(member)) pin(member);
        return true;
      });
      rules::forget(captures, spec.first_wildcard, spec.end_wildcard);
    }
  }

  void add_supertypes(dex::TypeId id) {
    const NamedType& type = types_[id];
    has_abstract_heir_ |= (type.definitions[0]->flags & (dex::kAccAbstract | dex::kAccInterface));
    for (const dex::TypeId supertype : type.supertypes) inherited_.insert(supertype);
  }

  // An interface's abstract methods are left out where every heir must have its own.
  void pin_inherited(Captures& captures) {
    for (size_t next = 0; next < inherited_.size(); ++next) {
      const NamedType& type = types_[inherited_[next]];
      for (const dex::TypeId supertype : type.supertypes) inherited_.insert(supertype);
      if (matched_.contains(inherited_[next])) continue;
      const uint32_t left_out =
          has_abstract_heir_ || type.is_superclass ? 0 : uint32_t{dex::kAccAbstract};
      pin_members(inherited_[next], captures, [&](const NamedMember& member) {
        return !member.name.starts_with('<') && (member.flags & left_out) == 0;
      });
    }
    has_abstract_heir_ = false;
  }

  const NamedTypes& types_;
  const rules::MemberSpec default_constructor_{
      .methods = true, .name = rules::NamePattern::exactly("<init>"), .parameters = {}};
  SpecMatcher matcher_;
  const KeepRule* rule_ = nullptr;
  TypeSet matched_;    // The classes in which the rule can match no further member.
  TypeSet inherited_;  // The supertypes of the classes that the rule has matched.
  bool has_abstract_heir_ = false;
  // Every class has these, and its default constructor too, so a rule can add them only to members.
  uint8_t given_to_all_ = 0;
  std::array<std::vector<uint8_t>, 3> given_;
  std::vector<Found> found_;
};

template <class T>
std::span<const T> share_of(std::span<const T> all, size_t task) {
  const size_t first = all.size() * task / kTasks;
  return all.subspan(first, all.size() * (task + 1) / kTasks - first);
}

}  // namespace

void pin_by_rules(std::span<const KeepRule> rules, const NamedTypes& types,
                  const ParallelFor& parallel_for, Pinner& pinner) {
  ClassIndex index(types);
  size_t wide = std::ranges::count_if(rules, [&](const KeepRule& rule) {
    return rule.condition && index.is_wide(*rule.condition, {});
  });
  if (wide > kManyWideRules) index.add_details(parallel_for);

  std::array<std::vector<Instance>, kTasks> shares;
  parallel_for(kTasks, [&](size_t task) {
    SpecMatcher matcher(types, index);
    for (const KeepRule& rule : share_of(rules, task)) {
      instantiate(rule, matcher, shares[task], types);
    }
  });
  std::vector<Instance> instances;
  for (std::vector<Instance>& share : shares) {
    std::ranges::move(share, std::back_inserter(instances));
  }
  wide += std::ranges::count_if(instances, [&](const Instance& instance) {
    return index.is_wide(instance.rule->target, instance.captures);
  });
  if (wide > kManyWideRules) index.add_details(parallel_for);

  std::vector<Matches> matches(kTasks, Matches(types, index));
  parallel_for(kTasks, [&](size_t task) {
    for (const Instance& instance : share_of<Instance>(instances, task)) {
      matches[task].match(instance);
    }
  });
  for (const Matches& share : matches) share.hand_to(pinner);
}

}  // namespace dexmill::passes
