// Gives inlined and outlined code its lines, and makes the mapping that explains them.
#pragma once

#include <string>

#include "passes/lines/input_sources.h"

namespace dexmill::passes {

struct NumberingOptions {
  uint32_t min_sdk = 1;
  bool renumber = false;  // Otherwise every line that the input had keeps its meaning.
};

struct NumberedLines {
  std::string mapping;         // From the output to the source, through the input's mapping.
  bool has_new_lines = false;  // Otherwise it says no more than the input's.
};

// No code has frames afterwards.
NumberedLines number_lines(dex::Program& program, const InputSources& sources,
                           const NumberingOptions& options, const ParallelFor& parallel_for);

}  // namespace dexmill::passes
