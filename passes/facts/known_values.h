// What argument propagation proved of parameters, results and fields in a closed world.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "passes/facts/fact_reader.h"

namespace dexmill::passes {

// Each table may be shorter than the symbols, or empty: nothing is known of the rest.
struct KnownValues {
  struct Range {
    uint32_t first = 0;
    uint32_t count = 0;
  };

  std::span<const ValueFacts> parameters_of(dex::MethodId definition) const {
    if (definition.index >= parameter_ranges.size()) return {};
    const Range range = parameter_ranges[definition.index];
    return std::span(parameters).subspan(range.first, range.count);
  }
  ValueFacts result_of(dex::MethodId definition) const {
    return definition.index < results.size() ? results[definition.index] : ValueFacts();
  }
  ValueFacts dispatched_result_of(dex::MethodId reference) const {
    return reference.index < dispatched_results.size() ? dispatched_results[reference.index]
                                                       : ValueFacts();
  }
  ValueFacts value_of(dex::FieldId definition) const {
    return definition.index < fields.size() ? fields[definition.index] : ValueFacts();
  }
  bool never_changes(dex::FieldId definition) const {
    return definition.index < unchanging.size() && unchanging[definition.index];
  }

  std::vector<Range> parameter_ranges;  // By definition, into `parameters`.
  std::vector<ValueFacts> parameters;
  std::vector<ValueFacts> results;             // By definition.
  std::vector<ValueFacts> dispatched_results;  // By reference, whatever a call of it reaches.
  std::vector<ValueFacts> fields;              // By definition.
  std::vector<bool> unchanging;                // Every write stores what the field already holds.
};

}  // namespace dexmill::passes
