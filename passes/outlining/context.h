// What every step of outlining reads.
#pragma once

#include "formats/library/api_levels.h"
#include "ir/devices.h"
#include "ir/types.h"
#include "passes/facts/tables.h"
#include "passes/outlining/outline_pass.h"
#include "passes/world/pins.h"

namespace dexmill::passes {
class Profiles;
}

namespace dexmill::passes::outlining {

// A method that sequences may be taken from.
struct Caller {
  dex::Method* method = nullptr;
  const dex::Class* owner = nullptr;
  uint32_t file = 0;
};

struct Context {
  const linking::Hierarchy& hierarchy() const { return facts.tables().hierarchy; }
  linking::Viewpoint viewpoint(const Caller& caller) const {
    return hierarchy().viewpoint(caller.file, *caller.owner, *caller.method);
  }

  const OutlinePass& options;
  const dex::Program& program;
  const ProgramFacts& facts;
  const Pins& pins;
  const library::ApiLevels& api;
  const Profiles* profiles;  // Null if there is none of any kind.
  ir::Devices devices;
  bool renumber_lines;

  const dex::Symbols& symbols = program.symbols;
  ir::CoreTypes core{symbols};
  dex::StringId init = symbols.find_string("<init>");
};

}  // namespace dexmill::passes::outlining
