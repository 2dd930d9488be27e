#include "passes/removal/stack_readers.h"

#include "formats/dex/references.h"
#include "passes/facts/hierarchy.h"
#include "passes/removal/class_graph.h"

namespace dexmill::passes {
namespace {

using dex::MethodId;
using removal::ClassGraph;

constexpr int kCallerLevels = 3;
// The owner may be any subclass of Throwable or Thread.
constexpr std::string_view kReaders =
    "getStackTrace getAllStackTraces getClassContext getCallerClass getStackClass2 "
    "getThreadStackTrace";
constexpr std::string_view kKotlinMessage = "Parameter specified as non-null is null";

struct Call {
  MethodId caller;
  MethodId reference;
};

std::vector<bool> find_reading_references(const dex::Symbols& symbols) {
  std::vector<dex::StringId> names;
  for (std::string_view words = kReaders; !words.empty();) {
    if (const dex::StringId name = symbols.find_string(linking::take_word(words))) {
      names.push_back(name);
    }
  }
  const dex::TypeId walker = symbols.find_type("Ljava/lang/StackWalker;");
  // Printed to a stream of the app's own, a trace may be parsed.
  const dex::StringId print = symbols.find_string("printStackTrace");
  if (names.empty() && !walker && !print) return {};
  std::vector<bool> reads(symbols.method_count());
  for (MethodId id(0); id.index < reads.size(); ++id.index) {
    const dex::MethodRef& method = symbols.method(id);
    reads[id.index] = method.owner == walker || std::ranges::count(names, method.name) != 0 ||
                      (method.name == print && !symbols.proto(method.proto).parameters.empty());
  }
  return reads;
}

// Kotlin's checks only word a message with the trace, or cut their own frames from it. After R8
// they are known by what they do.
bool is_kotlin_check(const dex::Method& method, const dex::Symbols& symbols) {
  if (symbols.descriptor(symbols.method(method.id).owner) == "Lkotlin/jvm/internal/Intrinsics;") {
    return true;
  }
  bool has_message = false;
  bool sets_trace = false;
  bool reads_names = false;
  const dex::Code& code = *method.code;
  dex::for_each_operand_index(code.units, [&](dex::RefKind kind, uint32_t index, uint32_t) {
    const uint32_t id = code.resolve(kind, index);
    if (kind == dex::RefKind::kString) {
      has_message |= symbols.text(dex::StringId(id)).starts_with(kKotlinMessage);
    } else if (kind == dex::RefKind::kMethod) {
      const std::string_view name = symbols.text(symbols.method(MethodId(id)).name);
      sets_trace |= name == "setStackTrace";
      reads_names |= name == "getClassName";
    }
  });
  return has_message || (sets_trace && reads_names);
}

std::vector<Call> find_calls(const dex::Program& program) {
  std::vector<Call> calls;
  for (const dex::DexFile& file : program.files) {
    for (const dex::Class& owner : file.classes) {
      for (const dex::Method& method : owner.methods) {
        if (method.code == nullptr) continue;
        const dex::Code& code = *method.code;
        dex::for_each_operand_index(code.units, [&](dex::RefKind kind, uint32_t index, uint32_t) {
          if (kind != dex::RefKind::kMethod) return;
          calls.push_back({method.id, MethodId(code.resolve(kind, index))});
        });
      }
    }
  }
  return calls;
}

// Those that resolve to one of `methods`, or to a method of the app that it overrides.
std::vector<bool> find_references_to(std::span<const MethodId> methods, const ClassGraph& graph) {
  const dex::Symbols& symbols = graph.symbols();
  std::vector<bool> names(symbols.string_count());
  std::vector<bool> reaches(symbols.method_count());
  for (const MethodId id : methods) {
    dex::MethodRef method = symbols.method(id);
    names[method.name.index] = reaches[id.index] = true;
    if (dex::is_direct(*graph.declared(id), symbols)) continue;
    for (const dex::TypeId supertype : graph.supertypes(graph.owner(id))) {
      method.owner = supertype;
      if (const dex::Method* above = graph.declared(method)) reaches[above->id.index] = true;
    }
  }
  std::vector<const dex::Method*> found;
  for (MethodId id(0); id.index < reaches.size(); ++id.index) {
    const dex::MethodRef& method = symbols.method(id);
    if (!names[method.name.index] || graph.declared(id) != nullptr) continue;
    found.assign(1, graph.resolve(method));
    if (found.front() == nullptr) graph.find_in_interfaces(method, found);
    reaches[id.index] =
        std::ranges::any_of(found, [&](const dex::Method* one) { return reaches[one->id.index]; });
  }
  return reaches;
}

}  // namespace

void pin_stack_readers(const dex::Program& program, Pins& pins) {
  std::vector<bool> wanted = find_reading_references(program.symbols);
  const dex::TypeId logger = program.symbols.find_type("Ljava/util/logging/Logger;");
  if (std::ranges::find(wanted, true) == wanted.end() && !logger) return;
  wanted.resize(program.symbols.method_count());
  const std::vector<Call> calls = find_calls(program);
  // A log record names the method that called the logger.
  for (const auto [caller, reference] : calls) {
    if (program.symbols.method(reference).owner == logger) pins.add(caller, kNotInlined);
  }
  const ClassGraph graph(program, nullptr, {});
  std::vector<bool> seen(program.symbols.method_count());
  for (int level = 0;; ++level) {
    std::vector<MethodId> callers;
    for (const auto [caller, reference] : calls) {
      if (!wanted[reference.index] || seen[caller.index]) continue;
      seen[caller.index] = true;
      const dex::Method& method = *graph.declared(caller);
      if (level == 0 && method.code != nullptr && is_kotlin_check(method, program.symbols))
        continue;
      pins.add(caller, kNotInlined | kFramesCounted);
      callers.push_back(caller);
    }
    if (callers.empty() || level == kCallerLevels) return;
    wanted = find_references_to(callers, graph);
  }
}

}  // namespace dexmill::passes
