// Deals a program's classes to DEX files such that each meets its reference limits.
#pragma once

#include <optional>
#include <string>

#include "formats/dex/writer.h"
#include "formats/package/package.h"

namespace dexmill::passes {

struct PackingOptions {
  uint32_t min_sdk = 0;
  // Otherwise a class leaves its file only if that is over a limit.
  bool merge = false;
};

struct Packing {
  dex::WritePlan plan;
  // A file that is over a limit, and whose classes have nowhere to go. The program is then spoilt.
  std::optional<std::string> overfull;
};

// No class changes its module or its DEX version, and of two with one name the first stays first.
// Whatever pointed to a dex::Class or a dex::DexFile is void afterwards.
Packing pack_program(dex::Program& program, const package::Package& package, dex::Startup startup,
                     const PackingOptions& options, const ParallelFor& parallel_for);

}  // namespace dexmill::passes
