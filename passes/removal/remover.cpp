#include "passes/removal/remover.h"

#include "formats/dex/marker.h"
#include "passes/removal/liveness.h"
#include "passes/removal/sweep.h"

namespace dexmill::passes {

Remover::Remover(dex::Program& program, World& world, const library::Library& library)
    : program_(program),
      world_(world),
      library_(library),
      ledger_(world.pins),
      was_minified_(std::ranges::any_of(dex::markers_of(program), [](const dex::Marker& marker) {
        return marker.tool == "R8";
      })) {}

void Remover::run(const RemovalInput& input) {
  const bool removes = world_.may_remove && input.pass != nullptr;
  library_.read(program_);
  const removal::ClassGraph graph(program_, &library_, input.unverifiable);
  const removal::Trace trace(
      graph, library_, ledger_,
      {world_.keeps_attribute, input.needed_annotations, was_minified_, !removes, input.causes});
  if (!removes) return;
  world_.liveness = find_liveness(trace);
  sweep(program_, trace, *input.pass);
}

}  // namespace dexmill::passes
