// The new classes that hold outlines.
#pragma once

#include "passes/outlining/body.h"
#include "passes/outlining/selection.h"

namespace dexmill::passes::outlining {

struct Holder {
  dex::TypeId type;
  uint32_t file = 0;
  std::vector<uint32_t> outlines;  // Positions among the choices.
};

// Names each outline, and leaves without a name those whose class would cost more than they gain.
std::vector<Holder> deal_to_holders(const Context& cx, std::span<const Caller> callers,
                                    std::span<const Choice> choices, dex::Symbols& symbols,
                                    std::span<Outline> outlines);

// Adds a class with those outlines that have code, if any has. Gives an estimate of its bytes.
int64_t add_holder(const Holder& holder, std::span<const Outline> outlines, dex::Program& program,
                   Arena& arena);

}  // namespace dexmill::passes::outlining
