#include "passes/removal/liveness.h"

namespace dexmill::passes::removal {
namespace {

using dex::TypeId;

// What the instances of a type may be or do.
enum Holds : uint8_t {
  kFinalizer = 1,
  kLibraryObject = 2,  // The platform may hold it weakly, as it does some listeners.
  kListener = 4,       // It implements an interface.
  kOtherObjects = 8,   // Any of which may be of the kinds above.
};

// Decides whether anyone could tell that a field no longer keeps its value alive.
class Lifetimes {
 public:
  explicit Lifetimes(const Trace& trace)
      : marks_(trace.marks()),
        graph_(marks_.graph()),
        symbols_(graph_.symbols()),
        holds_weakly_((trace.observed() & kHoldsWeakly) != 0),
        holds_(symbols_.type_count()) {
    for (const TypeId type : graph_.defined_types()) {
      if (!marks_.has(type, kInstantiated) && !marks_.has(type, kExposed)) continue;
      const uint8_t found = describe(type);
      for (const TypeId supertype : graph_.supertypes(type)) holds_[supertype] |= found;
    }
  }

  bool matter(const dex::Field& field) const {
    const TypeId type = symbols_.field(field.id).type;
    if (is_primitive(type) || is_string(type)) return false;
    if (const TypeId element = symbols_.component(type)) {
      const bool is_static = (field.flags & dex::kAccStatic) != 0;
      return !(is_primitive(element) || is_string(element)) || (holds_weakly_ && !is_static);
    }
    if (!graph_.node(type).is_certain() || (holds_[type] & kFinalizer) != 0) return true;
    // Nobody meant the compiler's own fields, such as `this$0`, to keep anything alive.
    if ((field.flags & dex::kAccSynthetic) != 0 && !marks_.was_minified()) return false;
    if ((holds_[type] & (kLibraryObject | kOtherObjects)) != 0) return true;
    if (!holds_weakly_ || !marks_.has(type, kHasInstance)) return false;
    // A singleton without state, such as a Kotlin companion.
    return (holds_[type] & kListener) != 0 || (field.flags & dex::kAccStatic) == 0 ||
           (field.flags & dex::kAccFinal) == 0;
  }

 private:
  bool is_primitive(TypeId type) const { return symbols_.descriptor(type).size() == 1; }
  bool is_string(TypeId type) const { return symbols_.descriptor(type) == "Ljava/lang/String;"; }

  uint8_t describe(TypeId type) const {
    const ClassNode& node = graph_.node(type);
    uint8_t found = (node.has(kMayHaveFinalizer) ? kFinalizer : 0) |
                    (node.has(kLibrarySupertype) ? kLibraryObject : 0);
    if (marks_.has(type, kExposed) && !node.has_flag(dex::kAccFinal)) found |= kLibraryObject;
    for (const TypeId supertype : graph_.supertypes(type)) {
      const dex::Class* definition = graph_.node(supertype).definition;
      if (definition == nullptr) continue;
      const auto refers = [&](const dex::Field& field) {
        const TypeId held = symbols_.field(field.id).type;
        return (field.flags & dex::kAccStatic) == 0 && !is_primitive(held) && !is_string(held);
      };
      if (!definition->interfaces.empty()) found |= kListener;
      if (std::ranges::any_of(definition->fields, refers)) found |= kOtherObjects;
    }
    return found;
  }

  const Marks& marks_;
  const ClassGraph& graph_;
  const dex::Symbols& symbols_;
  bool holds_weakly_;
  IdVector<TypeId, uint8_t> holds_;
};

}  // namespace

Liveness find_liveness(const Trace& trace) {
  const Marks& marks = trace.marks();
  const ClassGraph& graph = marks.graph();
  const Pins& pins = marks.ledger().pins();
  const Lifetimes lifetimes(trace);
  Liveness liveness;
  liveness.never_instantiated.resize(graph.symbols().type_count());
  liveness.never_read.resize(graph.symbols().field_count());
  liveness.never_written.resize(graph.symbols().field_count());
  for (const TypeId type : graph.defined_types()) {
    const ClassNode& node = graph.node(type);
    if (!node.is_certain() || !marks.has(type, kLive)) continue;
    liveness.never_instantiated[type.index] = !marks.has(type, kHasInstance);
    for (const dex::Field& field : node.definition->fields) {
      if (!marks.has(field.id, kStays) || pins.has(field.id, kKept) ||
          pins.has(field.id, kFrozen)) {
        continue;
      }
      liveness.never_written[field.id.index] = !marks.has(field.id, kWritten);
      liveness.never_read[field.id.index] = !marks.has(field.id, kRead) &&
                                            (field.flags & dex::kAccVolatile) == 0 &&
                                            !lifetimes.matter(field);
    }
  }
  trace.dispatcher().find_only_targets(liveness);
  return liveness;
}

}  // namespace dexmill::passes::removal
