// A job's numbers by name, such as `dex_bytes.after`.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "support/result.h"

namespace dexmill::api {

inline constexpr std::string_view kDexBytes = "dex_bytes.after";
inline constexpr std::string_view kTotalSeconds = "phase_seconds.total";

class Metrics {
 public:
  // Of a report or a job's metrics. Beside its numbers there is kTotalSeconds.
  static Result<Metrics> parse(std::string_view json);
  // Those that every job has.
  static std::vector<std::string> common_names();

  std::optional<double> find(std::string_view name) const;
  std::vector<std::string> names() const;

 private:
  struct Parsed;
  std::shared_ptr<const Parsed> parsed_;
};

// For people: `1,234,567` or `0.125`.
std::string format_number(double number);
// The same with its sign: `+1,024`, `-3` or `0`.
std::string format_change(double change);
// As `+1.25%`. Empty if `base` is zero.
std::string format_percent(double change, double base);

}  // namespace dexmill::api
