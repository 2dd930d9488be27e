#include "scheduler/table_limits.h"

#include <fmt/format.h>

#include <array>

namespace dexmill::scheduler {
namespace {

// All that can make a file name something that it did not.
constexpr std::array<std::string_view, 5> kPassesThatAddNames = {
    "inline", "outline", "propagate-values", "change-signatures", "peephole"};

}  // namespace

Result<JobResult> run_within_limits(const JobSpec& spec, const RunJob& run) {
  JobSpec attempt = spec;
  std::string warning;
  while (true) {
    try {
      Result<JobResult> result = run(attempt);
      if (result && !warning.empty()) result->report.warnings.push_back(warning);
      return result;
    } catch (const NoRoom& full) {
      const std::string cause = fmt::format(
          "{} has no room for more references, and no class can move from it to another DEX file",
          full.file);
      if (attempt.options.preset == api::Preset::kNone) {
        return Error::of(ErrorKind::kTooLarge, "{}: {}: split it", spec.input.name, cause);
      }
      if (warning.empty()) {
        std::vector<std::string>& skipped = attempt.options.skip_passes;
        skipped.insert(skipped.end(), kPassesThatAddNames.begin(), kPassesThatAddNames.end());
        warning = fmt::format("{}, so these passes did not run: {}", cause,
                              fmt::join(kPassesThatAddNames, ", "));
      } else {
        attempt.options.preset = api::Preset::kNone;
        warning = fmt::format("{}, so no pass ran", cause);
      }
    }
  }
}

}  // namespace dexmill::scheduler
