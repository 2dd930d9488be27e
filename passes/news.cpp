#include "passes/news.h"

#include <boost/container_hash/hash.hpp>

#include "formats/dex/references.h"

namespace dexmill::passes {
namespace {

using dex::FieldId;
using dex::MethodId;
using dex::RefKind;
using dex::TypeId;

constexpr size_t kNamesPerTask = 4096;

template <class... Parts>
uint32_t hash_of(Parts... parts) {
  size_t hash = 0;
  (boost::hash_combine(hash, parts), ...);
  return uint32_t(hash);
}

uint32_t hash_value(const ValueFacts& value) { return hash_of(value.what, value.bits); }

// All as seen from outside the class, which stands for every viewpoint.
class Hasher {
 public:
  Hasher(const ProgramFacts::Tables& tables, const std::vector<uint32_t>& types)
      : tables_(tables), symbols_(tables.hierarchy.symbols()), types_(types) {}

  uint32_t of(TypeId type) const {
    const linking::TypeNode& node = tables_.hierarchy.node(type);
    const linking::Viewpoint from{.module = node.module};
    return hash_of(node.origin, node.links, node.flags,
                   tables_.members.is_never_instantiated(from, type),
                   tables_.initializers.facts(from, type).has_effects);
  }

  uint32_t of(FieldId id) const {
    const linking::FieldTarget& target = tables_.members.target(id);
    const std::vector<bool>& never_read = tables_.world->liveness.never_read;
    const FieldId field = target.definition;
    return hash_of(types_[symbols_.field(id).owner.index], target.flags,
                   hash_value(tables_.values.value_of(field)), tables_.values.never_changes(field),
                   field.index < never_read.size() && never_read[field.index]);
  }

  uint32_t of(MethodId id) const {
    const linking::MethodTarget& target = tables_.members.target(id);
    const auto& only_targets = tables_.world->liveness.only_target;
    const MethodId only = id.index < only_targets.size() ? only_targets[id] : MethodId();
    const MethodId reached = only ? only : target.definition;
    const linking::Behaviour does =
        reached ? tables_.members.behaviour(reached) : linking::Behaviour();
    return hash_of(types_[symbols_.method(id).owner.index], target.flags, only.index,
                   does.may(0) ? uint16_t{linking::kAnything} : does.effects, does.promises,
                   does.null_checked_argument, hash_value(tables_.values.result_of(reached)),
                   hash_value(tables_.values.dispatched_result_of(id)));
  }

  uint32_t of_parameters(MethodId id) const {
    uint32_t hash = 0;
    for (const ValueFacts& value : tables_.values.parameters_of(id)) {
      hash = hash_of(hash, hash_value(value));
    }
    return hash;
  }

 private:
  const ProgramFacts::Tables& tables_;
  const dex::Symbols& symbols_;
  const std::vector<uint32_t>& types_;
};

}  // namespace

RoundMemory::RoundMemory(const ProgramFacts& facts, const ParallelFor& parallel_for)
    : hierarchy_(&facts.tables().hierarchy),
      parameters_(hierarchy_->symbols().method_count()),
      outcomes_(parameters_.size()) {
  const Hasher hasher(facts.tables(), known_[size_t(RefKind::kType)]);
  const auto fill = [&](std::vector<uint32_t>& hashes, RefKind kind, auto hash) {
    hashes.resize(hierarchy_->symbols().count(kind));
    for_each_in_chunks(parallel_for, hashes.size(), kNamesPerTask,
                       [&](size_t index) { hashes[index] = hash(index); });
  };
  const auto fill_known = [&]<class Id>(RefKind kind, Id) {
    fill(known_[size_t(kind)], kind, [&](size_t index) { return hasher.of(Id(index)); });
  };
  fill_known(RefKind::kType, TypeId());
  fill_known(RefKind::kField, FieldId());
  fill_known(RefKind::kMethod, MethodId());
  fill(parameters_, RefKind::kMethod,
       [&](size_t index) { return hasher.of_parameters(MethodId(index)); });
}

void RoundMemory::note_result(const dex::Method& method, bool is_rewritten,
                              std::optional<uint32_t> allowance) {
  if (hierarchy_->declared(method.id) != &method) return;
  outcomes_[method.id] = {true, is_rewritten || method.code->is_rough,
                          uint16_t(allowance ? *allowance + 1 : 0)};
}

void RoundMemory::compare_with(const RoundMemory& earlier) {
  earlier_ = &earlier;
  for (size_t kind = 0; kind < dex::kRefKinds; ++kind) {
    const std::vector<uint32_t>& before = earlier.known_[kind];
    changed_[kind].assign(known_[kind].size(), true);
    for (size_t index = 0; index < before.size(); ++index) {
      if (before[index] == known_[kind][index]) changed_[kind][index] = false;
    }
  }
}

bool RoundMemory::has_news_of(const dex::Method& method) const {
  const dex::Code& code = *method.code;
  if (earlier_ == nullptr || code.is_rough || method.id.index >= earlier_->outcomes_.size() ||
      !earlier_->outcomes_[method.id].is_valid || hierarchy_->declared(method.id) != &method ||
      earlier_->parameters_[method.id] != parameters_[method.id]) {
    return true;
  }
  bool found = false;
  dex::for_each_operand_index(code.units, [&](RefKind kind, uint32_t index, uint32_t) {
    const std::vector<bool>& changed = changed_[size_t(kind)];
    found |= !changed.empty() && changed[code.resolve(kind, index)];
  });
  return found;
}

bool RoundMemory::has_better_offer_of(MethodId callee) const {
  const Outcome& now = outcomes_[callee];
  return now.offer > 0 && (now.is_rewritten || callee.index >= earlier_->outcomes_.size() ||
                           now.offer > earlier_->outcomes_[callee].offer);
}

}  // namespace dexmill::passes
