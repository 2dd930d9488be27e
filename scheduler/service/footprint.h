// How much memory a job will need, known before it runs.
#pragma once

#include <cstdint>
#include <filesystem>

namespace dexmill::scheduler {

// Reads only a package's directory. Zero for a file that is no package, whose job fails at once.
uint64_t dex_bytes_in(const std::filesystem::path& package);

constexpr uint64_t estimated_memory(uint64_t dex_bytes) { return (40 << 20) + 10 * dex_bytes; }

}  // namespace dexmill::scheduler
