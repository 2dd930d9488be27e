// What this machine lets a process have.
#pragma once

#include <cstdint>

namespace dexmill::cli {

// The machine's memory, or less if a control group, as of a container or a service, limits it.
uint64_t usable_memory();

}  // namespace dexmill::cli
