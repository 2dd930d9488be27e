// All that is known of a job's classes, fixed before any method is optimized. Passes read it only
// through FactReader.
#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "formats/dex/program.h"
#include "formats/library/library.h"
#include "passes/facts/fact_options.h"
#include "passes/facts/summary.h"
#include "support/parallel.h"

namespace dexmill::passes {

struct World;

struct LinkInput {
  uint32_t min_sdk = 1;
  FactOptions options;
  const library::Library* library = nullptr;  // May be null. Read only while linking.
  // One for each class, file by file. If empty, linking summarizes the classes itself.
  std::span<const ClassSummary> summaries;
  // Classes with a method that fails verification. Using one throws, so nothing is known of them.
  // Linking itself finds only the faults that show without type checking.
  std::span<const dex::TypeId> unverifiable;
  ParallelFor parallel_for = serial_for;
  const World* world = nullptr;  // Null for an open one. Outlives the facts.
};

// Immutable, so any number of threads may read it.
class ProgramFacts {
 public:
  // Never fails: what is missing or illegal is "unknown". Every id interned so far gets answers.
  // `program` outlives the result. Its methods' code is read only during this call.
  static ProgramFacts link(const dex::Program& program, const LinkInput& input = {});
  ProgramFacts(ProgramFacts&&) noexcept;
  ~ProgramFacts();

  // Whether the user's options, or @ReachabilitySensitive, forbid changing this method.
  bool must_leave_alone(const dex::Class& owner, const dex::Method& method) const;

  struct Tables;
  const Tables& tables() const { return *tables_; }
  Tables& tables() { return *tables_; }  // For whole-program analyses, before any reader exists.

 private:
  explicit ProgramFacts(std::unique_ptr<Tables> tables);
  std::unique_ptr<Tables> tables_;
};

}  // namespace dexmill::passes
