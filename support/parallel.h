#pragma once

#include <cstddef>
#include <functional>

namespace dexmill {

// Calls `body` once for each index below `count`, perhaps on several threads at once, and
// returns when all are done. This lets lower layers offer parallel work without knowing of threads.
using ParallelFor = std::function<void(size_t count, const std::function<void(size_t)>& body)>;

inline void serial_for(size_t count, const std::function<void(size_t)>& body) {
  for (size_t index = 0; index < count; ++index) body(index);
}

}  // namespace dexmill
