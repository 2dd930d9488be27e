#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>

namespace dexmill {

// Calls `body` once for each index below `count`, perhaps on several threads at once, and
// returns when all are done. This lets lower layers offer parallel work without knowing of threads.
using ParallelFor = std::function<void(size_t count, const std::function<void(size_t)>& body)>;

inline void serial_for(size_t count, const std::function<void(size_t)>& body) {
  for (size_t index = 0; index < count; ++index) body(index);
}

// For steps too short to be tasks of their own.
template <class Body>
void for_each_in_chunks(const ParallelFor& parallel_for, size_t count, size_t chunk, Body body) {
  parallel_for((count + chunk - 1) / chunk, [&](size_t task) {
    const size_t end = std::min(count, (task + 1) * chunk);
    for (size_t index = task * chunk; index < end; ++index) body(index);
  });
}

}  // namespace dexmill
