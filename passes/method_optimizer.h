// Takes one method from DEX through SSA and the pipeline back to DEX.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string>

#include "formats/dex/program.h"
#include "passes/facts/fact_reader.h"
#include "passes/pipeline.h"
#include "support/arena.h"

namespace dexmill::passes {

class Offers;

// All that the result depends on, besides the method, the pipeline and the facts that were read.
struct Target {
  uint32_t min_sdk = 1;
  // The user will use the new mapping, so line numbers need not keep their meaning.
  bool renumber_lines = false;
  // An earlier round has optimized the code, with fewer facts.
  bool is_rerun = false;
};

// The names that passes may bring into any method. Interns them, so call it in a serial phase.
void intern_pass_symbols(dex::Symbols& symbols);

enum class Outcome : uint8_t {
  kRewritten,
  kKept,        // It went through SSA, and the input's code was no worse.
  kLeftAlone,   // By choice: no rewrite of it is provably safe.
  kInputFault,  // Passed through: the input's code is invalid.
  kOurFault,    // Passed through: a bug in dexmill, or an exhausted budget.
};

struct Count {
  uint16_t counter = 0;  // An index into Pipeline::counter_names.
  int32_t amount = 0;
};

// Its views last until the optimizer's next call.
struct MethodResult {
  Outcome outcome = Outcome::kKept;
  // Replaces the method's code unless null. It may be the input's instructions (`file` is set)
  // with a smaller debug item. Unless it has frames, shifting every input line by n shifts every
  // output line by n.
  const dex::Code* code = nullptr;
  std::string reason;  // For the last three outcomes, and for smaller code that was not taken.
  std::span<const Count> counts;
};

// One for each thread of a job. It keeps its scratch memory from method to method.
class MethodOptimizer {
 public:
  MethodOptimizer(const dex::Symbols& symbols, const Pipeline& pipeline, const Target& target);
  ~MethodOptimizer();

  // Never throws for a fault in the method or in a pass. The caller has called
  // `facts.begin_method`. New code is put in `arena`. With `explanation`, appends the method's
  // text before and after each pass, and the reasons for what was not done. Without `offers`,
  // nothing is inlined.
  MethodResult optimize(const dex::Method& method, FactReader& facts, Arena& arena,
                        std::string* explanation = nullptr, Offers* offers = nullptr);

  // Off at first, since reading the clock takes as long as some passes do.
  void time_steps();
  // Nanoseconds that this thread has spent in each step since then: (name, time).
  std::vector<std::pair<std::string, uint64_t>> step_times() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
  const Pipeline& pipeline_;
};

}  // namespace dexmill::passes
