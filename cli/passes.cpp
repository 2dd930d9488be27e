#include "cli/commands.h"
#include "passes/config/plan.h"
#include "passes/pipeline.h"

namespace dexmill::cli {
namespace {

void print_option(const passes::OptionInfo& option) {
  const std::string value =
      std::visit([](const auto& value) { return fmt::format("{}", value); }, option.default_value);
  fmt::print("    option {} (default {}): {}\n", option.name, value.empty() ? "empty" : value,
             option.help);
}

void print_passes(std::string_view heading, const std::vector<passes::PassInfo>& list) {
  fmt::print("{}\n", heading);
  for (const passes::PassInfo& pass : list) {
    fmt::print("\n  {}: {}\n", pass.name, pass.help);
    for (const passes::OptionInfo& option : pass.options) print_option(option);
    for (const passes::MetricInfo& metric : pass.metrics) {
      fmt::print("    metric {}: {}\n", metric.name, metric.help);
    }
  }
}

}  // namespace

Status list_passes() {
  print_passes("Passes, for --skip-pass and --config. The report has passes.NAME.METRIC.",
               passes::describe_passes());
  print_passes("\nRedex's passes that --config may name.", passes::describe_redex_passes());
  fmt::print("\nKeys at the top of a config.\n\n");
  for (const passes::OptionInfo& option : passes::describe_global_options()) print_option(option);
  return {};
}

}  // namespace dexmill::cli
