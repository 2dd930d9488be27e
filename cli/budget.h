// Limits on a build's metrics, and on their growth against a base build.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "api/client.h"
#include "support/result.h"

namespace dexmill::cli {

struct BudgetArguments {
  std::vector<std::string> limits;  // As `12MB`, `+1%` or `methods.total=+500`.
  std::optional<std::string> base;
  std::optional<std::string> base_branch;
};

class Budget {
 public:
  static Result<Budget> parse(const BudgetArguments& arguments, bool has_app);

  bool empty() const { return limits_.empty(); }
  // Comes before submitting, so that a wrong base costs no job. Does nothing if no limit is on
  // growth. `build` and `variant` may be empty.
  Status fetch_base(const api::Client& client, const std::string& app, const std::string& build,
                    const std::string& variant);
  // Prints a line for each limit that holds to standard error. The others are a kOverBudget,
  // as is one on growth whose base could not be fetched.
  Status check(std::string_view report_json) const;

 private:
  struct Limit {
    enum class On : uint8_t { kValue, kGrowth, kPercentGrowth };

    std::string metric;
    On on = On::kValue;
    double most = 0;
    std::optional<double> base;  // The metric in the base build, once that is fetched.
  };
  struct Verdict {
    bool holds = false;
    std::string text;
  };

  static Result<Limit> parse_limit(std::string_view text);
  Verdict judge(const Limit& limit, double value) const;
  bool limits_growth() const;

  std::vector<Limit> limits_;
  std::string base_build_;
  std::string base_branch_;
};

}  // namespace dexmill::cli
