#include "api/report_json.h"

#include <boost/json/value_from.hpp>

#include "api/json.h"

namespace dexmill::api {
namespace {

json::object sizes(const BeforeAfter& bytes) {
  return {{"before", bytes.before}, {"after", bytes.after}};
}

json::object metrics(const Report& report) {
  json::object phases;
  for (const auto& [phase, seconds] : report.phase_seconds) phases[phase] = seconds;
  return {
      {"min_sdk", report.min_sdk},
      {"lines", report.lines},
      {"dex_bytes", sizes(report.dex_bytes)},
      {"package_bytes", sizes(report.package_bytes)},
      {"methods",
       {{"total", report.methods.total},
        {"optimized", report.methods.optimized},
        {"rewritten", report.methods.rewritten},
        {"left_alone", report.methods.left_alone},
        {"passed_through", report.methods.passed_through},
        {"unreachable", report.methods.unreachable}}},
      {"cache", {{"hits", report.cache.hits}, {"misses", report.cache.misses}}},
      {"passes", json::value_from(report.passes)},
      {"phase_seconds", std::move(phases)},
  };
}

}  // namespace

std::string report_to_json(const Report& report) {
  json::object all = metrics(report);
  all["input_kind"] = report.input_kind;
  json::array& failures = all["passed_through"].emplace_array();
  for (const PassedThrough& failure : report.passed_through) {
    failures.push_back({{"method", failure.method},
                        {"reason", failure.reason},
                        {"input_fault", failure.input_fault}});
  }
  json::array& profiles = all["profiles"].emplace_array();
  for (const ProfileMatch& profile : report.profiles) {
    profiles.push_back({{"name", profile.name},
                        {"kind", profile.kind},
                        {"entries", profile.entries},
                        {"matched", profile.matched}});
  }
  all["warnings"] = json::value_from(report.warnings);
  if (!report.inline_decisions.empty()) {
    all["inline_decisions"] = json::value_from(report.inline_decisions);
  }
  return to_text(all);
}

std::string metrics_to_json(const Report& report) { return to_text(metrics(report)); }

}  // namespace dexmill::api
