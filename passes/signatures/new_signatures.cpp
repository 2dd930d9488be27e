#include "passes/signatures/new_signatures.h"

#include <algorithm>

#include "passes/signatures/code_rewriter.h"

namespace dexmill::passes::signatures {
namespace {

using dex::MethodId;

constexpr uint32_t kAccVarargs = 0x80;
constexpr size_t kBodiesPerTask = 512;

// One for each body, in the order of the program's methods that have code, or none on failure.
std::vector<const dex::Code*> rewrite_code(const values::ClosedProgram& closed, const Usage& usage,
                                           const Changes& changes, const KnownValues& known,
                                           uint32_t min_sdk, dex::Program& program) {
  const std::span<const Body* const> bodies = usage.bodies();
  std::vector<const dex::Code*> code(bodies.size());
  std::vector<std::unique_ptr<Arena>> arenas((bodies.size() + kBodiesPerTask - 1) / kBodiesPerTask);
  const auto changes_call = [&](const Call& call) { return bool(changes[call.reference].id); };
  closed.parallel_for(arenas.size(), [&](size_t task) {
    arenas[task] = std::make_unique<Arena>();
    CodeRewriter rewriter(program.symbols, changes, known, min_sdk);
    const size_t end = std::min(bodies.size(), (task + 1) * kBodiesPerTask);
    for (size_t index = task * kBodiesPerTask; index < end; ++index) {
      const Body& body = *bodies[index];
      const bool is_affected =
          changes[body.source.method->id].id || std::ranges::any_of(body.calls, changes_call);
      code[index] = is_affected ? rewriter.rewrite(body, *arenas[task]) : body.source.method->code;
    }
  });
  if (std::ranges::count(code, nullptr) > 0) return {};
  std::ranges::move(arenas, std::back_inserter(program.arenas));
  return code;
}

// A generic signature and the names of parameters would no longer match.
void fit_annotations(dex::Method& method, const Change& change, const dex::Symbols& symbols,
                     Arena& arena) {
  std::vector<const dex::Annotation*> kept;
  for (const dex::Annotation* annotation : method.annotations) {
    const std::string_view type = symbols.descriptor(annotation->type);
    if (type != "Ldalvik/annotation/Signature;" && type != "Ldalvik/annotation/MethodParameters;") {
      kept.push_back(annotation);
    }
  }
  if (kept.size() != method.annotations.size()) method.annotations = arena.copy(kept);

  // Compilers leave out implicit parameters, and a short list does not say which those are.
  std::vector<dex::AnnotationSet> sets;
  const uint32_t first = (method.flags & dex::kAccStatic) != 0 ? 0 : 1;
  const size_t count = symbols.proto(symbols.method(method.id).proto).parameters.size();
  for (uint32_t index = 0; index < count && count == method.parameter_annotations.size(); ++index) {
    if (!has(change.removed, first + index)) sets.push_back(method.parameter_annotations[index]);
  }
  if (std::ranges::all_of(sets, &dex::AnnotationSet::empty)) sets.clear();
  method.parameter_annotations = arena.copy(sets);
}

void redefine(dex::Method& method, const Change& change, const dex::Symbols& symbols, World& world,
              Arena& arena) {
  if (change.id != method.id) {
    fit_annotations(method, change, symbols, arena);
    for (const Pin pin : {kNotInlined, kFramesCounted}) {
      if (world.pins.has(method.id, pin)) world.pins.add(change.id, pin);
    }
    method.renamed_from = method.input_id();
    method.id = change.id;
    method.flags &= ~kAccVarargs;
  }
  if (change.drops_receiver) method.flags |= dex::kAccStatic;
}

void carry_targets(const Changes& changes, size_t method_count, Liveness& liveness) {
  IdVector<MethodId, MethodId>& targets = liveness.only_target;
  targets.resize(method_count);
  for (MethodId old(0); old.index < changes.size(); ++old.index) {
    if (!changes[old].id || !targets[old]) continue;
    const MethodId target = std::exchange(targets[old], {});
    if (!changes[old].drops_receiver) targets[changes[old].id] = changes[target].id;
  }
}

// A parameter that stays but is unused may now be passed another value, which nothing can see.
void carry_values(const Changes& changes, size_t method_count, KnownValues& known) {
  known.parameter_ranges.resize(method_count);
  known.results.resize(method_count);
  known.dispatched_results.resize(method_count);
  for (MethodId old(0); old.index < changes.size(); ++old.index) {
    const Change& change = changes[old];
    if (!change.id) continue;
    KnownValues::Range range = std::exchange(known.parameter_ranges[old.index], {});
    const auto row =
        std::span(known.parameters).subspan(range.first, std::exchange(range.count, 0));
    for (uint32_t index = 0; index < row.size(); ++index) {
      if (!has(change.removed, index)) row[range.count++] = row[index];
    }
    known.parameter_ranges[change.id.index] = range;
    for (std::vector<ValueFacts>* results : {&known.results, &known.dispatched_results}) {
      const ValueFacts result = std::exchange((*results)[old.index], {});
      (*results)[change.id.index] = change.drops_result ? ValueFacts() : result;
    }
  }
}

}  // namespace

bool change_signatures(const values::ClosedProgram& closed, KnownValues& known,
                       const Setting& setting, dex::Program& program, World& world,
                       SignaturesPass& pass) {
  const Usage usage(closed, setting);
  const Changes changes = plan_signatures(closed, usage, known, setting, program.symbols, pass);
  const std::vector<const dex::Code*> code =
      rewrite_code(closed, usage, changes, known, setting.min_sdk, program);
  if (code.empty()) return false;

  Arena& arena = *program.arenas.emplace_back(std::make_unique<Arena>());
  auto next = code.begin();
  for (dex::DexFile& file : program.files) {
    for (dex::Class& owner : file.classes) {
      bool has_new_static = false;
      for (dex::Method& method : owner.methods) {
        if (method.code != nullptr) method.code = *next++;
        const Change& change = changes[method.id];
        if (change.id) redefine(method, change, program.symbols, world, arena);
        has_new_static |= change.drops_receiver;
      }
      if (has_new_static) put_direct_methods_first(owner, program.symbols);
    }
  }
  carry_targets(changes, program.symbols.method_count(), world.liveness);
  carry_values(changes, program.symbols.method_count(), known);
  return true;
}

void put_direct_methods_first(dex::Class& owner, const dex::Symbols& symbols) {
  std::ranges::stable_partition(
      owner.methods, [&](const dex::Method& method) { return is_direct(method, symbols); });
}

}  // namespace dexmill::passes::signatures
