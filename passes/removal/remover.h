// Removal in a closed world, and what it remembers between the times that one job runs it.
#pragma once

#include <span>
#include <string>

#include "passes/removal/causes.h"
#include "passes/removal/library_types.h"
#include "passes/removal/pin_ledger.h"
#include "passes/removal/removal_pass.h"
#include "passes/world/world.h"

namespace dexmill::passes {

struct RemovalInput {
  RemovalPass* pass = nullptr;  // Without it, or with -dontshrink, nothing is removed.
  std::span<const dex::TypeId> unverifiable;
  std::span<const std::string> needed_annotations;  // Descriptors that later stages look for.
  removal::Causes* causes = nullptr;                // Filled in, if given.
};

class Remover {
 public:
  // All three outlive this.
  Remover(dex::Program& program, World& world, const library::Library& library);

  // Pins what has users that the code does not show, removes what has none, and fills in
  // World::liveness. Interns names, and moves classes and members.
  void run(const RemovalInput& input);

 private:
  dex::Program& program_;
  World& world_;
  removal::LibraryTypes library_;
  removal::PinLedger ledger_;
  bool was_minified_;
};

}  // namespace dexmill::passes
