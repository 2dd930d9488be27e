#pragma once

#include <vector>

#include "formats/dex/program.h"
#include "formats/dex/read/input_file.h"

namespace dexmill::dex {

// The file's ids must have been merged into `symbols`.
Result<std::vector<Class>> read_classes(InputFile& file, const Symbols& symbols);

}  // namespace dexmill::dex
