// Reads back the text that `print` writes. docs/passes.md describes the form.
#pragma once

#include <cstdint>
#include <string_view>

#include "ir/method.h"
#include "support/arena.h"
#include "support/result.h"

namespace dexmill::ir {

// Resets `method` and fills it from the one method in `text`, where `vN` and `bN` become the ids N.
// Names are interned in `symbols`, and array data goes to `arena`. An error names its line, counted
// from `first_line`. Whether the result keeps the IR's invariants is for `check_structure` to say.
Status parse_method(std::string_view text, dex::Symbols& symbols, Arena& arena, Method& method,
                    uint32_t first_line = 1);

}  // namespace dexmill::ir
