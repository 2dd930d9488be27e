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
      {"cache",
       {{"hits", report.cache.hits},
        {"misses", report.cache.misses},
        {"verified", report.cache.verified},
        {"differing", report.cache.differing}}},
      {"passes", json::value_from(report.passes)},
      {"phase_seconds", std::move(phases)},
  };
}

// In Chromium's Trace Event Format.
json::array trace_events(const std::vector<TraceEvent>& trace) {
  json::array events;
  uint32_t tracks = 0;
  for (const TraceEvent& event : trace) {
    events.push_back({{"name", event.name},
                      {"ph", "X"},
                      {"pid", 1},
                      {"tid", event.track + 1},
                      {"ts", event.start},
                      {"dur", event.duration},
                      {"args", {{"loop", event.loop}, {"cpu_us", event.cpu}}}});
    tracks = std::max(tracks, event.track + 1);
  }
  for (uint32_t track = 0; track < tracks; ++track) {
    const std::string name = track == 0 ? "job" : fmt::format("worker {}", track);
    events.push_back({{"name", "thread_name"},
                      {"ph", "M"},
                      {"pid", 1},
                      {"tid", track + 1},
                      {"args", json::object{{"name", name}}}});
  }
  return events;
}

}  // namespace

std::string report_to_json(const Report& report) {
  json::object all;
  // First, since a trace viewer may stop reading at a key that it does not know.
  if (!report.trace.empty()) all["traceEvents"] = trace_events(report.trace);
  const json::object numbers = metrics(report);
  all.insert(numbers.begin(), numbers.end());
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
