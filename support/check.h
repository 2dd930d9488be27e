// A broken invariant is our bug. It throws, so that it costs one method or one job and never
// the server.
#pragma once

#include <stdexcept>

namespace dexmill {

struct BrokenInvariant : std::logic_error {
  using std::logic_error::logic_error;
};

[[noreturn]] void throw_broken_invariant(const char* condition, const char* file, int line);

}  // namespace dexmill

#define DEXMILL_CHECK(...)                             \
  (__builtin_expect(static_cast<bool>(__VA_ARGS__), 1) \
       ? void()                                        \
       : ::dexmill::throw_broken_invariant(#__VA_ARGS__, __FILE_NAME__, __LINE__))
