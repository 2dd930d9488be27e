// The one declaration of the Redex passes and options that a configuration may use.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "formats/config/config.h"
#include "passes/facts/fact_options.h"

namespace dexmill::passes {

struct RedexOption {
  std::string name;
  config::Value default_value;  // Also gives the type.
  // Empty for one that tunes Redex's own algorithm, which is accepted and has no effect.
  std::string help;
  std::vector<std::string> switches;  // Our passes that run only if it is true.
};

struct RedexPass {
  std::string name;
  std::vector<std::string> runs;  // Our passes. ShrinkerPass runs the default ones.
  std::string allocator;          // The value that it gives to that option of reg-alloc.
  std::vector<RedexOption> options;
  // One of `runs`. It gets those of `options` that it has itself, with Redex's defaults, and every
  // other option of its own may be given under the Redex pass's name too.
  std::string gives_options_to;
};

struct GlobalOption {
  std::string_view name;
  std::vector<std::string> FactOptions::*list;
  std::string_view example;  // Each entry starts as this does, if that is with an `L`.
  std::string_view help;
};

inline constexpr std::string_view kShrinkerPass = "ShrinkerPass";
inline constexpr std::string_view kPerfInlinePass = "PerfMethodInlinePass";

std::span<const RedexPass> redex_passes();
std::span<const GlobalOption> global_options();

}  // namespace dexmill::passes
