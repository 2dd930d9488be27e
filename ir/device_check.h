// Looks in finished code for the shapes that released runtimes get wrong. Lowering avoids the
// common ones; this catches the rest, and does not depend on how the code was made.
#pragma once

#include "ir/devices.h"
#include "ir/lift.h"

namespace dexmill::ir {

// `method` and `decoded` are `code` as lifted. Returns a description of the shape, or null.
const char* find_device_hazard(const dex::Code& code, std::span<const Lifter::Decoded> decoded,
                               const Method& method, Cfg& cfg, const Devices& devices);

// Whether a call is one that compilers insert, with no use, to steer a device past a fault.
bool is_device_workaround(const Method& method, InstId call, const Devices& devices);

}  // namespace dexmill::ir
