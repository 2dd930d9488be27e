#include "passes/values/places.h"

#include <algorithm>

namespace dexmill::passes::values {

using dex::MethodId;
using dex::Opcode;
using dex::TypeId;

namespace {

constexpr PlaceState kAnything{.has_value = true, .is_settled = true};

}  // namespace

Places::Places(const ProgramFacts::Tables& tables, const Families& families,
               const Exposure& exposure, const ValuesPass& options)
    : states(tables.hierarchy.symbols().field_count(), kAnything),
      tables_(tables),
      hierarchy_(tables.hierarchy),
      families_(families),
      exposure_(exposure),
      rows_(hierarchy_.symbols().method_count(), kNoPlace),
      family_rows_(rows_.size(), kNoPlace) {
  states.reserve(states.size() + 4 * families.all().size());
  for (const TypeId type : hierarchy_.app_classes()) {
    for (const dex::Field& field : hierarchy_.node(type).definition->fields) {
      if (exposure.is_open(field.id)) continue;
      states[of(field.id)] = state_for(hierarchy_.symbols().field(field.id).type, type);
    }
  }
  for (const MethodId method : families.all()) {
    if (families.head(method) == method) add_family(method, options);
  }
}

// The verifier lets any object pass for an interface, so only a class says what a value is.
PlaceState Places::state_for(TypeId type, TypeId owner) const {
  const char letter = hierarchy_.symbols().letter(type);
  if (letter == 'V') return kAnything;
  if (letter == 'L' && !hierarchy_.node(type).is_interface() &&
      tables_.members.is_never_instantiated({.module = hierarchy_.node(owner).module}, type)) {
    return {{ValueFacts::Is::kNumber, 0}, letter, true, true};
  }
  return {.type = letter == '[' ? 'L' : letter};
}

uint32_t Places::row_length(MethodId definition) const {
  const dex::Symbols& symbols = hierarchy_.symbols();
  const bool is_static = (hierarchy_.declared(definition)->flags & dex::kAccStatic) != 0;
  return symbols.proto(symbols.method(definition).proto).parameters.size() + (is_static ? 1 : 2);
}

Place Places::add_row(MethodId definition) {
  const auto row = Place(states.size());
  const dex::MethodRef& name = hierarchy_.symbols().method(definition);
  const dex::Proto& proto = hierarchy_.symbols().proto(name.proto);
  states.push_back(state_for(proto.result, name.owner));
  if ((hierarchy_.declared(definition)->flags & dex::kAccStatic) == 0) {
    // Deserialization runs a constructor on an instance of any subclass.
    const bool constructs = hierarchy_.symbols().is_constructor(definition);
    states.push_back(constructs ? kAnything : PlaceState{.type = 'L'});
  }
  for (const TypeId type : proto.parameters) states.push_back(state_for(type, name.owner));
  return row;
}

void Places::give_up(Place first, uint32_t count) {
  std::fill_n(states.begin() + first, count, kAnything);
}

void Places::add_family(MethodId head, const ValuesPass& options) {
  const std::span<const MethodId> members = families_.members(head);
  const int64_t targets = std::ranges::count_if(
      members, [&](MethodId member) { return hierarchy_.declared(member)->code != nullptr; });
  const bool is_open = exposure_.is_open(head);
  const bool is_abandoned = is_open || targets > std::max<int64_t>(*options.max_targets, 1);
  const uint32_t parameters = row_length(head) - 1;
  for (const MethodId member : members) {
    const dex::Method& method = *hierarchy_.declared(member);
    const dex::Class& owner =
        *hierarchy_.node(hierarchy_.symbols().method(member).owner).definition;
    rows_[member] = add_row(member);
    if (is_abandoned) give_up(rows_[member] + 1, parameters);
    if (is_pinned(*tables_.world, member) || tables_.exclusions.contains(owner, method) ||
        (method.code == nullptr && (method.flags & dex::kAccAbstract) == 0)) {
      give_up(rows_[member], 1);
    }
  }
  abandoned_ += is_abandoned ? members.size() : 0;
  if (is_open) return;
  family_rows_[head] = members.size() == 1 ? rows_[head] : add_row(head);
  if (is_abandoned) give_up(family_rows_[head] + 1, parameters);
}

Place Places::row_of_call(Opcode invoke, MethodId reference, const dex::Class& caller) const {
  const MethodId definition = families_.definition(reference);
  if (!definition) return kNoPlace;
  const linking::MethodTarget& target = tables_.members.target(reference);
  const bool is_resolved = target.origin == linking::Origin::kApp;
  const uint32_t flags = is_resolved ? target.flags : hierarchy_.declared(definition)->flags;
  if (!suits(invoke, flags)) return kNoPlace;
  if (!linking::is_virtual(flags)) return is_resolved ? rows_[definition] : kNoPlace;
  if (invoke == Opcode::kInvokeSuper) {
    const bool is_exact =
        is_resolved && hierarchy_.symbols().method(reference).owner == caller.superclass;
    return is_exact ? rows_[definition] : row_of_family(definition);
  }
  const auto& only_targets = tables_.world->liveness.only_target;
  const MethodId only =
      reference.index < only_targets.size() ? only_targets[reference] : MethodId();
  if (only && families_.head(only) == families_.head(definition)) return rows_[only];
  return row_of_family(definition);
}

}  // namespace dexmill::passes::values
