// Writes the DEX files such that the few names which passes add push no table over its limit.
#pragma once

#include "api/report.h"
#include "formats/dex/writer.h"
#include "scheduler/work_list.h"

namespace dexmill::scheduler {

// In a file that would be over a limit, every method that uses a name which the input file lacked
// gets its input code back, with a warning.
Result<dex::WrittenProgram> write_within_limits(const dex::Program& program, WorkList& work,
                                                uint32_t min_sdk, const ParallelFor& parallel_for,
                                                api::Report& report);

}  // namespace dexmill::scheduler
