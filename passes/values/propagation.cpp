// A place starts with no value, and rises to a constant or an exact class, then to "not zero",
// then to "anything". So each flow is followed at most three times.
#include "passes/values/propagation.h"

#include <numeric>

#include "passes/values/first_values.h"

namespace dexmill::passes::values {
namespace {

using dex::MethodId;
using Is = ValueFacts::Is;

constexpr ValueFacts kNonZero{Is::kNonNull};

bool is_zero(const ValueFacts& value) { return value == ValueFacts{Is::kNumber, 0}; }
bool is_non_zero(const ValueFacts& value) { return value.what != Is::kUnknown && !is_zero(value); }

// A place of a narrow type may truncate what it is given.
bool suits_type(const ValueFacts& value, char type) {
  if (type == 'L') return value.what != Is::kNumber || value.bits == 0;
  return value.what == Is::kNumber && linking::survives_store(value.bits, type);
}

class Solver {
 public:
  explicit Solver(Places& places) : states_(places.states), starts_(states_.size() + 1) {}

  void solve(std::span<const Flows> all) {
    for (const Flows& flows : all) {
      for (const Flows::Copy& copy : flows.copies) ++starts_[copy.from.id];
    }
    std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
    copies_.resize(starts_.back());
    for (Place place = 0; place < states_.size(); ++place) {
      if (states_[place].has_value) changed_.push_back(place);
    }
    for (const Flows& flows : all) {
      for (const Flows::Copy& copy : flows.copies) {
        copies_[--starts_[copy.from.id]] = copy;
        if (copy.from.or_non_zero) raise(copy.to, kNonZero);
      }
      for (const Flows::Fixed& fixed : flows.fixed) raise(fixed.to, fixed.value);
    }
    while (!changed_.empty()) {
      const Place place = changed_.back();
      changed_.pop_back();
      for (uint32_t index = starts_[place]; index < starts_[place + 1]; ++index) {
        follow(copies_[index]);
      }
    }
  }

 private:
  void follow(const Flows::Copy& copy) {
    const ValueFacts value = states_[copy.from.id].value;
    if (!copy.from.non_zero) return raise(copy.to, value);
    if (!is_zero(value)) raise(copy.to, value.what == Is::kUnknown ? kNonZero : value);
  }

  void raise(Place place, ValueFacts value) {
    PlaceState& state = states_[place];
    if (state.is_settled || (state.has_value && state.value == value)) return;
    if (state.has_value) {
      value = is_non_zero(state.value) && is_non_zero(value) ? kNonZero : ValueFacts();
    }
    if (!suits_type(value, state.type)) value = {};
    if (state.has_value && state.value == value) return;
    state.value = value;
    state.has_value = true;
    state.is_settled = value.what == Is::kUnknown;
    changed_.push_back(place);
  }

  std::vector<PlaceState>& states_;
  std::vector<uint32_t> starts_;
  std::vector<Flows::Copy> copies_;  // By the place that they come from.
  std::vector<Place> changed_;
};

void add_dispatch(const Families& families, const Places& places, Flows& flows) {
  for (const MethodId member : families.all()) {
    const Place family = places.row_of_family(member);
    const Place own = places.row_of(member);
    if (family == kNoPlace || family == own) continue;
    flows.copies.push_back({family, {own, Source::Is::kPlace}});
    for (uint32_t index = places.row_length(member); index-- > 1;) {
      flows.copies.push_back({own + index, {family + index, Source::Is::kPlace}});
    }
  }
}

void publish_methods(const ClosedProgram& closed, const Places& places, ValuesPass& pass,
                     KnownValues& known) {
  const size_t count = closed.program.symbols.method_count();
  const auto is_known = [](const PlaceState& state) { return state.value.what != Is::kUnknown; };
  known.parameter_ranges.resize(count);
  known.results.resize(count);
  known.dispatched_results.resize(count);
  for (const MethodId method : closed.families.all()) {
    const auto row =
        std::span(places.states).subspan(places.row_of(method), places.row_length(method));
    known.results[method.index] = row[0].value;
    pass.results.total += is_known(row[0]) ? 1 : 0;
    const int64_t parameters = std::ranges::count_if(row.subspan(1), is_known);
    if (parameters == 0) continue;
    pass.parameters.total += parameters;
    known.parameter_ranges[method.index] = {uint32_t(known.parameters.size()),
                                            uint32_t(row.size() - 1)};
    for (const PlaceState& state : row.subspan(1)) known.parameters.push_back(state.value);
  }
  for (MethodId reference(0); reference.index < count; ++reference.index) {
    const MethodId definition = closed.families.definition(reference);
    const Place row = definition ? places.row_of_family(definition) : kNoPlace;
    if (row != kNoPlace) known.dispatched_results[reference.index] = places.states[row].value;
  }
}

void publish_fields(const ClosedProgram& closed, const Places& places, ValuesPass& pass,
                    KnownValues& known) {
  const linking::Hierarchy& hierarchy = closed.tables.hierarchy;
  known.fields.resize(closed.program.symbols.field_count());
  known.unchanging.resize(known.fields.size());
  for (const dex::TypeId type : hierarchy.app_classes()) {
    for (const dex::Field& field : hierarchy.node(type).definition->fields) {
      const ValueFacts& value = places.states[Places::of(field.id)].value;
      if (value.what == Is::kUnknown) continue;
      ++pass.fields.total;
      known.fields[field.id.index] = value;
      known.unchanging[field.id.index] = value == first_value(field);
    }
  }
}

}  // namespace

KnownValues propagate(const ClosedProgram& closed, ValuesPass& pass) {
  Places places(closed.tables, closed.families, closed.exposure, pass);
  const int64_t max_steps = std::clamp<int64_t>(*pass.max_steps, 0, INT32_MAX);
  std::vector<Flows> flows = closed.code.in_batches<Flows>(
      closed.parallel_for, [&](std::span<const PlannedMethod> methods, Flows& found) {
        FlowFinder finder(closed.tables, places, max_steps, found);
        for (const PlannedMethod& method : methods) finder.find(method);
      });
  std::vector<dex::TypeId> half_constructed;
  for (const Flows& found : flows) {
    pass.not_followed.total += found.not_followed;
    half_constructed.insert(half_constructed.end(), found.half_constructed.begin(),
                            found.half_constructed.end());
  }
  Flows& implied = flows.emplace_back();
  add_dispatch(closed.families, places, implied);
  add_static_first_values(closed.tables, places, implied);
  add_instance_first_values(closed.tables, closed.exposure, half_constructed, implied);
  Solver(places).solve(flows);

  KnownValues known;
  publish_methods(closed, places, pass, known);
  publish_fields(closed, places, pass, known);
  pass.abandoned.total += places.abandoned_count();
  return known;
}

}  // namespace dexmill::passes::values
