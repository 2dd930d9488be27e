// The options and metrics of `pack`.
#pragma once

#include "passes/declarations.h"

namespace dexmill::passes {

struct PackingPass final : Pass {
  static constexpr std::string_view kName = "pack";
  static constexpr std::string_view kHelp =
      "Merges DEX files that have emptied, and puts what startup needs first.";

  Counter files_before{this, "files_before", "DEX files in the input."};
  Counter files_after{this, "files_after", "DEX files in the output."};
  Counter pages_before{this, "startup_pages_before",
                       "4 KiB pages of the input that startup touches."};
  Counter pages_after{this, "startup_pages_after", "Those of the output."};
  Counter pages_fewest{this, "startup_pages_fewest", "The fewest that could hold what it touches."};
};

}  // namespace dexmill::passes
