// DEX files, versions 035 to 041, to a Program. Every bound is checked here, once.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "formats/dex/program.h"
#include "support/bytes.h"
#include "support/parallel.h"
#include "support/result.h"

namespace dexmill::dex {

struct DexInput {
  std::string name;  // For messages.
  uint32_t module = 0;
  Bytes bytes;  // Must outlive the Program, which points into it.
};

// Whether the bytes start as a DEX file of any version does.
bool has_dex_magic(Bytes bytes);

// Gives one DexFile per input, in order, or several for a version 041 container. Adds to
// `warnings` what it had to repair. A body that cannot be decoded, for which ART rejects the
// class, becomes a lone `nop`, for which ART does the same.
Result<Program> read_program(std::span<const DexInput> inputs, const ParallelFor& parallel_for,
                             std::vector<std::string>& warnings);

}  // namespace dexmill::dex
