// What ProgramFacts holds. Each part refers to those before it, so the whole never moves.
#pragma once

#include "passes/facts/exclusions.h"
#include "passes/facts/hierarchy.h"
#include "passes/facts/initializers.h"
#include "passes/facts/known_values.h"
#include "passes/facts/members.h"
#include "passes/facts/program_facts.h"
#include "passes/world/world.h"

namespace dexmill::passes {

struct ProgramFacts::Tables {
  Tables(const dex::Program& program, const LinkInput& input,
         std::span<const dex::TypeId> unverifiable)
      : world(input.world),
        hierarchy(program, input, unverifiable),
        members(hierarchy, program, input),
        initializers(program, hierarchy, members),
        exclusions(program, input.options),
        shows_inferred_effects(input.options.compute_pure_methods) {}
  Tables(const Tables&) = delete;

  const World* world;  // May be null.
  linking::Hierarchy hierarchy;
  linking::Members members;
  linking::Initializers initializers;
  linking::Exclusions exclusions;
  KnownValues values;
  // They are inferred either way, since class initializers are judged by them.
  bool shows_inferred_effects;
};

// The phases that follow, each in a file of its name.
namespace linking {

// `summaries` has one for each class of `program`, file by file.
void infer_behaviour(const dex::Program& program, std::span<const ClassSummary> summaries,
                     ProgramFacts::Tables& tables);
void analyze_constructors(ProgramFacts::Tables& tables);

}  // namespace linking
}  // namespace dexmill::passes
