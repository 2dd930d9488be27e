#include "cli/budget.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/predicate.hpp>
#include <cmath>

#include "api/escapes.h"
#include "api/history_client.h"
#include "support/number.h"
#include "support/suggest.h"

namespace dexmill::cli {
namespace {

struct Unit {
  std::string_view name;
  double bytes;
};
constexpr std::array<Unit, 7> kUnits = {{{"B", 1},
                                         {"kB", 1e3},
                                         {"MB", 1e6},
                                         {"GB", 1e9},
                                         {"KiB", 1 << 10},
                                         {"MiB", 1 << 20},
                                         {"GiB", 1 << 30}}};

Error no_such_metric(const std::string& name, const std::vector<std::string>& known) {
  return Error::bad_input(
      "there is no metric \"{}\".{} A metric is the path of a number in the report.", name,
      did_you_mean(name, known));
}

// Which passes and phases there are is known only once the job has run.
Status check_metric_name(const std::string& name) {
  const std::vector<std::string> known = api::Metrics::common_names();
  if (name.starts_with("passes.") || name.starts_with("phase_seconds.")) return {};
  if (std::ranges::count(known, name) != 0) return {};
  return no_such_metric(name, known);
}

Result<double> value_of(const api::Metrics& metrics, const std::string& name) {
  const std::optional<double> value = metrics.find(name);
  if (value) return *value;
  return no_such_metric(name, metrics.names());
}

}  // namespace

Result<Budget::Limit> Budget::parse_limit(std::string_view text) {
  Limit limit{std::string(api::kDexBytes)};
  if (const size_t equals = text.find('='); equals != std::string_view::npos) {
    limit.metric = text.substr(0, equals);
    TRY(check_metric_name(limit.metric));
    text.remove_prefix(equals + 1);
  }
  if (text.starts_with('+')) {
    limit.on = Limit::On::kGrowth;
    text.remove_prefix(1);
  }
  const std::string_view digits = text.substr(0, text.find_first_not_of("0123456789."));
  const std::string_view unit = text.substr(digits.size());
  const Result<double> number = parse_number(digits, 0.0, 1e15);
  const auto* known = std::ranges::find_if(
      kUnits, [unit](const Unit& candidate) { return boost::iequals(candidate.name, unit); });
  const bool is_percent = unit == "%" && limit.on == Limit::On::kGrowth;
  if (!number || (!unit.empty() && !is_percent && known == kUnits.end())) {
    return Error::bad_input(
        "this is not a limit like 12MB, +50kB, +1% or methods.total=60000. The units are B, kB, "
        "MB, GB, KiB, MiB and GiB.");
  }
  if (is_percent) limit.on = Limit::On::kPercentGrowth;
  limit.most = known == kUnits.end() ? *number : std::round(*number * known->bytes);
  return limit;
}

bool Budget::limits_growth() const {
  return std::ranges::any_of(limits_,
                             [](const Limit& limit) { return limit.on != Limit::On::kValue; });
}

Result<Budget> Budget::parse(const BudgetArguments& arguments, bool has_app) {
  Budget budget;
  for (const std::string& text : arguments.limits) {
    budget.limits_.push_back(TRY(parse_limit(text).within(fmt::format("--budget \"{}\"", text))));
  }
  if (arguments.base) TRY(api::check_name("--base", *arguments.base));
  if (arguments.base_branch) TRY(api::check_name("--base-branch", *arguments.base_branch));
  budget.base_build_ = arguments.base.value_or("");
  budget.base_branch_ = arguments.base_branch.value_or("");
  if (!budget.limits_growth()) {
    if (!arguments.base && !arguments.base_branch) return budget;
    return Error::bad_input("a base is given, but no limit on growth. Add one, as --budget +1%.");
  }
  if (!has_app || arguments.base.has_value() == arguments.base_branch.has_value()) {
    return Error::bad_input(
        "a --budget on growth needs --app, and either --base BUILD or --base-branch NAME.");
  }
  return budget;
}

Status Budget::fetch_base(const api::Client& client, const std::string& app,
                          const std::string& build, const std::string& variant) {
  if (!limits_growth()) return {};
  const api::HistoryClient history(client, app);
  const api::BaseJob base = TRY(
      history.find_base({base_build_, base_branch_}, build, variant).within("the budget's base"));
  base_build_ = base.build;
  const api::Metrics metrics = TRY(history.metrics_of(base.id));
  for (Limit& limit : limits_) {
    if (limit.on == Limit::On::kValue) continue;
    limit.base = TRY(value_of(metrics, limit.metric).within("the budget's base"));
  }
  return {};
}

Budget::Verdict Budget::judge(const Limit& limit, double value) const {
  const std::string finding = fmt::format("{} is {}", limit.metric, api::format_number(value));
  if (limit.on == Limit::On::kValue) {
    return {value <= limit.most,
            fmt::format("{}; the limit is {}", finding, api::format_number(limit.most))};
  }
  if (!limit.base) return {false, finding + ", and its growth is unknown, as the base build is"};

  const double growth = value - *limit.base;
  const bool is_percent = limit.on == Limit::On::kPercentGrowth;
  const double most = is_percent ? limit.most * *limit.base / 100 : limit.most;
  const std::string share = api::format_percent(growth, *limit.base);
  return {growth <= most,
          fmt::format("{}, {}{} against build {}; the limit is +{}", finding,
                      api::format_change(growth), share.empty() ? "" : " (" + share + ")",
                      api::printable(base_build_),
                      is_percent ? fmt::format("{}%", limit.most) : api::format_number(most))};
}

Status Budget::check(std::string_view report_json) const {
  if (empty()) return {};
  const api::Metrics metrics = TRY(api::Metrics::parse(report_json));
  std::vector<std::string> excesses;
  for (const Limit& limit : limits_) {
    Verdict verdict = judge(limit, TRY(value_of(metrics, limit.metric).within("--budget")));
    if (verdict.holds) {
      fmt::print(stderr, "dexmill: within budget: {}\n", verdict.text);
    } else {
      excesses.push_back(std::move(verdict.text));
    }
  }
  if (excesses.empty()) return {};
  return Error::of(ErrorKind::kOverBudget, "over budget: {}", fmt::join(excesses, ". And "));
}

}  // namespace dexmill::cli
