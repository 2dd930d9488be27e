// All that one job's stages work on. Each stage takes the program to a smaller one that is complete
// and correct by itself.
#pragma once

#include "formats/library/api_levels.h"
#include "formats/package/package.h"
#include "formats/profile/baseline_profile.h"
#include "passes/facts/known_values.h"
#include "passes/facts/program_facts.h"
#include "passes/world/world.h"
#include "scheduler/dispatcher.h"
#include "scheduler/engine.h"
#include "scheduler/job_setup.h"
#include "scheduler/phases.h"
#include "scheduler/work_list.h"

namespace dexmill::dex {
struct WritePlan;
}
namespace dexmill::mapping {
class Mapping;
}
namespace dexmill::passes {
class InputSources;
class Profiles;
class Remover;
class RoundMemory;
}  // namespace dexmill::passes

namespace dexmill::scheduler {

struct KeyParts;

struct JobState {
  // A pass over the program with its options set, or null if the job does not run it.
  template <class Pass>
  std::unique_ptr<Pass> pass() const {
    return std::unique_ptr<Pass>(
        static_cast<Pass*>(setup.pipeline.program_pass(Pass::kName).release()));
  }
  // Adds what its counters hold to the report.
  void add_counts(std::string_view name, const passes::Pass& pass);
  // The facts of the program as it now is. They are void once a stage moves a class or member.
  passes::ProgramFacts link(std::span<const passes::ClassSummary> summaries = {}) const;
  // The same, for a stage that does not ask what methods do.
  passes::ProgramFacts link_declarations() const;
  void remake_work_list();

  const JobSpec& spec;
  const JobSetup& setup;
  storage::Cache* cache;  // May be null.
  JobGraph& graph;

  const ParallelFor parallel_for = graph.parallel_for();
  JobResult result;
  api::Report& report = result.report;
  Phases phases{spec, graph, report};

  // Each of these points into those before it.
  MappedFile file;
  package::Package package;
  dex::Program program;
  profile::BaselineProfile profile;
  std::shared_ptr<const mapping::Mapping> input_mapping;      // Null if there is none.
  std::shared_ptr<const passes::InputSources> input_sources;  // What numbering lines needs of it.
  passes::World world;
  std::shared_ptr<passes::Profiles> profiles;  // Null if there is none of any kind.
  std::shared_ptr<passes::Remover> remover;    // Null until the first removal.
  profile::RuleSet startup_rules;              // In the present ids, once profiles are rewritten.
  std::shared_ptr<dex::WritePlan> write_plan;  // From packing.
  library::ApiLevels api_levels;
  std::vector<dex::TypeId> unverifiable;  // Classes with a method that fails verification.
  WorkList work;  // Of the input until the stages begin, and later of the running round.

  // What a round leaves for the next.
  std::shared_ptr<KeyParts> key_parts;
  std::shared_ptr<passes::RoundMemory> last_round;
  std::optional<passes::KnownValues> known_values;  // If a stage has found them since.
};

}  // namespace dexmill::scheduler
