#include "cli/machine.h"

#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <string>

namespace dexmill::cli {

uint64_t usable_memory() {
  namespace fs = std::filesystem;
  uint64_t memory = uint64_t(sysconf(_SC_PHYS_PAGES)) * sysconf(_SC_PAGESIZE);
  const auto apply_limit = [&](const fs::path& file) {
    if (uint64_t limit = 0; std::ifstream(file) >> limit) memory = std::min(memory, limit);
  };
  fs::path group = "/sys/fs/cgroup";
  apply_limit(group / "memory/memory.limit_in_bytes");  // Version 1, seen from a container.
  std::ifstream groups("/proc/self/cgroup");
  for (std::string line; std::getline(groups, line);) {
    if (!line.starts_with("0::/")) continue;
    apply_limit(group / "memory.max");
    for (const fs::path& name : fs::path(line.substr(4)))
      apply_limit((group /= name) / "memory.max");
  }
  return memory;
}

}  // namespace dexmill::cli
