#pragma once

#include "ir/devices.h"

namespace dexmill::ir {

// The passes fill this in.
struct LowerOptions {
  Devices devices;
  // Try several frames and keep the smallest code, instead of the first that works.
  bool thorough = true;
  // Have `check_allocation` confirm the result.
  bool checked = false;
  // Merge blocks that end alike once they have registers.
  bool merge_tails = false;
  // Move blocks to save gotos.
  bool reorder_blocks = false;
};

}  // namespace dexmill::ir
