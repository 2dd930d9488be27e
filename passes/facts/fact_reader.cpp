#include "passes/facts/fact_reader.h"

#include <xxhash.h>

#include <boost/unordered/unordered_flat_set.hpp>
#include <utility>

#include "passes/facts/tables.h"
#include "support/memo.h"

namespace dexmill::passes {

using namespace linking;

namespace {

using dex::FieldId;
using dex::MethodId;
using dex::Opcode;
using dex::TypeId;

// Which questions have been asked, so that each is listed once.
class ReadLog {
 public:
  explicit ReadLog(const dex::Symbols& symbols)
      : types_(symbols.type_count()),
        fields_(symbols.field_count()),
        methods_(symbols.method_count()) {}

  void note(const Read& read) {
    if (read.question == Question::kSubtype) {
      if (pairs_.insert(pair_of(read)).second) reads_.push_back(read);
      return;
    }
    if (read.question == Question::kParameters) {
      if (!std::exchange(has_parameters_, true)) reads_.push_back(read);
      return;
    }
    // An id from after linking is unknown whatever the program, so nothing depends on it.
    std::vector<uint8_t>& marks = marks_for(read.question);
    if (read.first >= marks.size() || (marks[read.first] & bit_of(read)) != 0) return;
    marks[read.first] |= bit_of(read);
    reads_.push_back(read);
  }

  void clear() {
    for (const Read& read : reads_) {
      if (read.question == Question::kSubtype) {
        pairs_.erase(pair_of(read));
      } else if (read.question != Question::kParameters) {
        marks_for(read.question)[read.first] = 0;
      }
    }
    reads_.clear();
    has_parameters_ = false;
  }

  std::span<const Read> reads() const { return reads_; }

 private:
  static uint64_t pair_of(const Read& read) { return uint64_t{read.first} << 32 | read.second; }
  // The five invoke opcodes are consecutive, so their low three bits differ. None has 3.
  static uint8_t bit_of(const Read& read) {
    if (read.question == Question::kCallee) return 1 << 3;
    return 1 << (read.question == Question::kCall ? read.second & 7 : uint32_t(read.question));
  }
  std::vector<uint8_t>& marks_for(Question question) {
    if (question == Question::kField) return fields_;
    return question == Question::kCall || question == Question::kCallee ? methods_ : types_;
  }

  std::vector<uint8_t> types_;
  std::vector<uint8_t> fields_;
  std::vector<uint8_t> methods_;
  boost::unordered_flat_set<uint64_t> pairs_;
  bool has_parameters_ = false;
  std::vector<Read> reads_;
};

template <class... Flags>
uint64_t pack(Flags... flags) {
  uint64_t bits = 0;
  ((bits = bits << 1 | uint64_t{flags}), ...);
  return bits;
}

uint64_t mix(uint64_t seed, std::string_view text) {
  return XXH3_64bits_withSeed(text.data(), text.size(), seed);
}

}  // namespace

struct FactReader::State {
  explicit State(const ProgramFacts::Tables& facts)
      : tables(facts), symbols(facts.hierarchy.symbols()) {}

  void note(const Read& read) {
    if (log) log->note(read);
  }

  ClassFacts class_facts(TypeId type) const {
    const Hierarchy& hierarchy = tables.hierarchy;
    return {hierarchy.resolves(from, type), hierarchy.is_final(from, type),
            hierarchy.is_plainly_instantiable(from, type),
            tables.members.is_never_instantiated(from, type)};
  }

  FieldFacts field_facts(FieldId field) const {
    FieldFacts facts = tables.members.field_facts(from, field);
    if (!facts.declaring_class) return facts;
    const FieldId definition = tables.members.target(field).definition;
    facts.value = tables.values.value_of(definition);
    facts.ignores_writes |= tables.values.never_changes(definition);
    facts.ignores_writes &= tables.members.may_write(from, field);
    return facts;
  }

  void add_target(CallFacts& facts, MethodId definition) const {
    const MethodTarget& target = tables.members.target(definition);
    if (target.origin != Origin::kApp) return;
    facts.only_target = definition;
    facts.may_name_target =
        tables.hierarchy.resolves(from, target.declaring_class) &&
        tables.hierarchy.may_use_member(from, target.declaring_class, target.flags);
  }

  CallFacts call_facts(Opcode invoke, MethodId method) const {
    const Callee callee = tables.members.callee(from, invoke, method);
    CallFacts facts{.declaring_class = callee.declaring_class,
                    .links = callee.links,
                    .result = callee.only_target ? tables.values.result_of(callee.only_target)
                                                 : tables.values.dispatched_result_of(method)};
    if (callee.only_target) add_target(facts, callee.only_target);
    if (!callee.only_target && !callee.is_declared_pure) return facts;

    Behaviour behaviour;
    if (callee.only_target && (tables.shows_inferred_effects ||
                               tables.members.target(callee.only_target).origin == Origin::kCore)) {
      behaviour = tables.members.behaviour(callee.only_target);
    }
    facts.returns_non_null = (behaviour.promises & kReturnsNonNull) != 0;
    facts.returns_receiver = (behaviour.promises & kReturnsReceiver) != 0;
    if (!callee.links) return facts;

    const bool constructs = invoke == Opcode::kInvokeDirect && symbols.is_constructor(method);
    if (callee.checks_receiver) behaviour = behaviour.or_throwing();
    if (callee.is_declared_pure) behaviour = {0};
    facts.no_side_effects =
        !behaviour.may(kWritesHeap | kWritesOwnStatics | (constructs ? 0 : kWritesReceiver));
    facts.cannot_throw = !behaviour.may(kMayThrow);
    facts.same_result = facts.no_side_effects && !constructs && !behaviour.may(kVaries);
    facts.reads_heap = behaviour.may(kReadsHeap);
    facts.null_checked_argument = behaviour.null_checked_argument;
    return facts;
  }

  InitFacts init_facts(TypeId type) const {
    InitFacts facts = tables.initializers.facts(from, type);
    if (facts.has_effects) facts.trigger = tables.initializers.trigger(from, type);
    return facts;
  }

  uint64_t mix_type(uint64_t seed, TypeId type) const {
    return mix(seed, type ? symbols.descriptor(type) : "");
  }

  uint64_t mix_value(uint64_t seed, const ValueFacts& value) const {
    if (value.what == ValueFacts::Is::kUnknown) return seed;
    seed = XXH3_64bits_withSeed(&value.what, sizeof value.what, seed);
    if (value.what == ValueFacts::Is::kString) return mix(seed, symbols.text(value.string()));
    if (value.what == ValueFacts::Is::kInstance) return mix_type(seed, value.type());
    return XXH3_64bits_withSeed(&value.bits, sizeof value.bits, seed);
  }

  uint64_t hash(std::span<const ValueFacts> values) const {
    uint64_t seed = 0;
    for (const ValueFacts& value : values) seed = mix_value(seed + 1, value);
    return seed;
  }

  uint64_t hash(const FieldFacts& facts) const {
    const uint64_t bits = pack(facts.resolves, facts.writable, facts.is_static, facts.is_plain,
                               facts.is_fixed, facts.constant.has_value(), facts.ignores_writes);
    const uint64_t named = mix_value(mix_type(bits, facts.declaring_class), facts.value);
    return facts.constant ? XXH3_64bits_withSeed(&*facts.constant, sizeof(int64_t), named) : named;
  }

  uint64_t hash(const CallFacts& facts) const {
    const uint64_t bits = pack(facts.no_side_effects, facts.cannot_throw, facts.same_result,
                               facts.reads_heap, facts.returns_non_null, facts.returns_receiver,
                               facts.links, facts.may_name_target, bool(facts.only_target));
    uint64_t seed =
        mix_type(bits << 8 | uint8_t(facts.null_checked_argument), facts.declaring_class);
    // The target has the name and signature of the reference.
    const TypeId owner = facts.only_target ? symbols.method(facts.only_target).owner : TypeId();
    if (owner && owner != facts.declaring_class) seed = mix_type(seed, owner);
    return mix_value(seed, facts.result);
  }

  uint64_t hash(const InitFacts& facts) const {
    const uint64_t bits = pack(facts.has_effects, facts.runs_code);
    if (!facts.trigger) return bits;
    const dex::FieldRef& field = symbols.field(facts.trigger);
    return mix_type(mix(mix_type(bits, field.owner), symbols.text(field.name)), field.type);
  }

  const ProgramFacts::Tables& tables;
  const dex::Symbols& symbols;
  Viewpoint from;
  std::span<const ValueFacts> parameters;
  std::function<uint64_t(MethodId)> callee_hasher;
  std::optional<ReadLog> log;
  // Each pass asks about much the same as the one before.
  Memo<FieldFacts> fields;
  Memo<CallFacts> calls;
};

FactReader::FactReader(const ProgramFacts& facts, bool records)
    : state_(std::make_unique<State>(facts.tables())) {
  if (records) state_->log.emplace(state_->symbols);
}
FactReader::FactReader(FactReader&&) noexcept = default;
FactReader::~FactReader() = default;

void FactReader::begin_method(uint32_t file, const dex::Class& owner, const dex::Method& method) {
  state_->from = state_->tables.hierarchy.viewpoint(file, owner, method);
  state_->parameters =
      state_->tables.values.parameters_of(state_->from.owner ? method.id : MethodId());
  if (state_->log) state_->log->clear();
  state_->fields.forget();
  state_->calls.forget();
}

ir::Answer FactReader::is_subtype(TypeId type, TypeId supertype) {
  if (type == supertype) return ir::Answer::kYes;  // In every program.
  state_->note({Question::kSubtype, type.index, supertype.index});
  return state_->tables.hierarchy.is_subtype(state_->from, type, supertype);
}

ir::Answer FactReader::is_interface(TypeId type) {
  state_->note({Question::kInterface, type.index});
  return state_->tables.hierarchy.is_interface(state_->from, type);
}

ClassFacts FactReader::class_facts(TypeId type) {
  state_->note({Question::kClass, type.index});
  return state_->class_facts(type);
}

FieldFacts FactReader::field_facts(FieldId field) {
  return state_->fields.recall(field.index, [&] {
    state_->note({Question::kField, field.index});
    return state_->field_facts(field);
  });
}

CallFacts FactReader::call_facts(Opcode invoke, MethodId method) {
  return state_->calls.recall(method.index << 3 | (uint32_t(invoke) & 7), [&] {
    state_->note({Question::kCall, method.index, uint32_t(invoke)});
    return state_->call_facts(invoke, method);
  });
}

InitFacts FactReader::init_facts(TypeId type) {
  state_->note({Question::kInit, type.index});
  return state_->init_facts(type);
}

std::span<const ValueFacts> FactReader::parameter_facts() {
  state_->note({Question::kParameters});
  return state_->parameters;
}

void FactReader::note_callee(MethodId definition) {
  state_->note({Question::kCallee, definition.index});
}

void FactReader::set_callee_hasher(std::function<uint64_t(MethodId)> hasher) {
  state_->callee_hasher = std::move(hasher);
}

std::span<const Read> FactReader::reads() const {
  return state_->log ? state_->log->reads() : std::span<const Read>();
}

uint64_t FactReader::answer_hash(const Read& read) {
  const State& state = *state_;
  const TypeId type(read.first);
  switch (read.question) {
    case Question::kSubtype:
      return uint64_t(state.tables.hierarchy.is_subtype(state.from, type, TypeId(read.second)));
    case Question::kInterface:
      return uint64_t(state.tables.hierarchy.is_interface(state.from, type));
    case Question::kClass: {
      const ClassFacts facts = state.class_facts(type);
      return pack(facts.resolves, facts.is_final, facts.plainly_instantiable,
                  facts.never_instantiated);
    }
    case Question::kField: return state.hash(state.field_facts(FieldId(read.first)));
    case Question::kCall:
      return state.hash(state.call_facts(Opcode(read.second), MethodId(read.first)));
    case Question::kInit: return state.hash(state.init_facts(type));
    case Question::kCallee:
      return state.callee_hasher ? state.callee_hasher(MethodId(read.first)) : 0;
    case Question::kParameters: return state.hash(state.parameters);
  }
  return 0;
}

}  // namespace dexmill::passes
