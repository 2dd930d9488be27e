#include "support/check.h"

#include <fmt/core.h>

namespace dexmill {

void throw_broken_invariant(const char* condition, const char* file, int line) {
  throw BrokenInvariant(fmt::format("{}:{}: `{}` does not hold", file, line, condition));
}

}  // namespace dexmill
