#pragma once

#include <string>
#include <vector>

namespace dexmill::cli {

// Columns as wide as their widest cell. Control characters become spaces.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

}  // namespace dexmill::cli
