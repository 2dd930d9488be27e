// Summarizes a method by what it passes to each parameter, result and field.
#pragma once

#include <vector>

#include "passes/values/code_walker.h"
#include "passes/values/places.h"

namespace dexmill::passes::values {

// What a register holds, in terms of the places that the method reads.
struct Source {
  enum class Is : uint8_t {
    kUnknown,
    kNumber,      // `id`, sign-extended.
    kLongNumber,  // The literal of the instruction at address `id`.
    kString,
    kInstance,  // Of exactly the class `id`.
    kSelf,      // What a constructor constructs.
    kPlace,
  };
  uint32_t id = 0;
  Is what = Is::kUnknown;
  bool non_zero = false;
  bool or_non_zero = false;  // It is either what the place holds, or anything but zero.

  friend bool operator==(const Source&, const Source&) = default;
};

struct Flows {
  struct Fixed {
    Place to;
    ValueFacts value;
  };
  struct Copy {
    Place to;
    Source from;
  };
  std::vector<Fixed> fixed;
  std::vector<Copy> copies;
  // An instance may be made without running a constructor of its class or of a superclass.
  std::vector<dex::TypeId> half_constructed;
  uint32_t not_followed = 0;
};

// Appends to `flows`. It assumes that the method verifies, and is safe if it does not.
class FlowFinder {
 public:
  FlowFinder(const ProgramFacts::Tables& tables, const Places& places, int64_t max_steps,
             Flows& flows)
      : tables_(tables),
        symbols_(tables.hierarchy.symbols()),
        places_(places),
        max_steps_(max_steps),
        flows_(flows) {}

  void find(const PlannedMethod& method);

  // For CodeWalker.
  void load(uint32_t join);
  bool flow_to(uint32_t join);
  bool branch_to(const dex::Instruction& branch, uint32_t join);
  void execute(const dex::Instruction& instruction, uint32_t pc);

 private:
  bool follow();
  void assume_nothing();
  void enter();
  Source read(Place place) const;
  void pass(Source source, Place to);
  Place place_of(dex::FieldId reference) const;
  Source result_of(const dex::Instruction& instruction, uint32_t pc);
  void call(const dex::Instruction& instruction);
  void check_construction(Source object, dex::TypeId constructed_as);

  const ProgramFacts::Tables& tables_;
  const dex::Symbols& symbols_;
  const Places& places_;
  int64_t max_steps_;
  Flows& flows_;
  CodeWalker walker_;
  const PlannedMethod* method_ = nullptr;
  Place row_ = kNoPlace;
  Source result_;  // What a move-result would give.
  std::vector<Source> registers_;
  std::vector<Source> at_joins_;
  std::vector<uint8_t> reached_;
};

}  // namespace dexmill::passes::values
