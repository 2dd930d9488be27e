#pragma once

#include <span>

#include "formats/dex/read/input_file.h"

namespace dexmill::dex {

// Interns the files' ids in an empty `symbols`, and gives each file its `indices`. The tables are
// merged in order, so that ids compare as their names do and the writer has little to sort.
void merge_ids(std::span<InputFile> files, Symbols& symbols);

}  // namespace dexmill::dex
