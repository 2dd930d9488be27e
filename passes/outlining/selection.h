// Chooses the outlines, the most profitable first.
#pragma once

#include "passes/outlining/search.h"

namespace dexmill::passes::outlining {

struct Choice {
  std::vector<const Site*> sites;  // In the order of their places. No two choices overlap.
  ArgumentSet built_in = 0;
  int32_t gain = 0;  // In bytes, without a share of its class.
};

// The types of the arguments that are not built in.
void list_parameters(const Site& site, ArgumentSet built_in, std::vector<dex::TypeId>& types);

std::vector<Choice> choose_outlines(const Context& cx, std::span<const Caller> callers,
                                    const Search& search, const ParallelFor& parallel_for);

}  // namespace dexmill::passes::outlining
