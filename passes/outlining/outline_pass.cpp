#include "passes/outlining/outline_pass.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace dexmill::passes {

Status OutlinePass::prepare() {
  constexpr std::array<std::string_view, 5> kSensitivities = {
      "never", "always-warm", "always-hot", "warm-when-no-profiles", "hot-when-no-profiles"};
  if (std::ranges::count(kSensitivities, *perf_sensitivity) == 0) {
    return Error::bad_input("`perf_sensitivity` is \"{}\"; use one of {}", *perf_sensitivity,
                            fmt::join(kSensitivities, ", "));
  }
  if (*min_insns_size < 1 || *max_insns_size < *min_insns_size) {
    return Error::bad_input("`min_insns_size` is {}; use from 1 to `max_insns_size`, which is {}",
                            *min_insns_size, *max_insns_size);
  }
  if (*max_args < 0) return Error::bad_input("`max_args` is {}; use 0 or more", *max_args);
  if (*max_outlined_methods_per_class < 1) {
    return Error::bad_input("`max_outlined_methods_per_class` is {}; use 1 or more",
                            *max_outlined_methods_per_class);
  }
  return {};
}

}  // namespace dexmill::passes
