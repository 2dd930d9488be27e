#include "api/metrics.h"

#include <fmt/format.h>

#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parse.hpp>
#include <cmath>

#include "api/json.h"
#include "api/report_json.h"

namespace dexmill::api {
namespace {

// A key may hold dots itself, as the name of a Redex pass can.
const json::value* find_number(const json::value& value, std::string_view name) {
  const json::object* object = value.if_object();
  if (object == nullptr) return nullptr;
  if (const json::value* whole = object->if_contains(name)) {
    return whole->is_number() ? whole : nullptr;
  }
  for (size_t dot = name.find('.'); dot < name.size(); dot = name.find('.', dot + 1)) {
    const json::value* inner = object->if_contains(name.substr(0, dot));
    if (inner == nullptr) continue;
    if (const json::value* found = find_number(*inner, name.substr(dot + 1))) return found;
  }
  return nullptr;
}

void add_names(const json::object& object, const std::string& prefix,
               std::vector<std::string>& names) {
  for (const json::key_value_pair& member : object) {
    const std::string name = prefix + std::string(member.key());
    if (member.value().is_number()) names.push_back(name);
    if (member.value().is_object()) add_names(member.value().get_object(), name + '.', names);
  }
}

void add_total_seconds(json::object& metrics) {
  json::value* phases = metrics.if_contains("phase_seconds");
  if (phases == nullptr || !phases->is_object()) return;
  double total = 0;
  for (const json::key_value_pair& phase : phases->get_object()) {
    if (phase.value().is_number()) total += phase.value().to_number<double>();
  }
  phases->get_object().emplace("total", total);
}

}  // namespace

// A series parses a thousand of these, so the values share one block and are not freed one by one.
struct Metrics::Parsed {
  json::monotonic_resource memory{16 << 10};
  json::value value = json::value(json::storage_ptr(&memory));
};

Result<Metrics> Metrics::parse(std::string_view text) {
  auto parsed = std::make_shared<Parsed>();
  json::error_code error;
  parsed->value = json::parse(text, error, &parsed->memory);
  if (error || !parsed->value.is_object()) return Error::io("a job's metrics are no JSON object");
  add_total_seconds(parsed->value.get_object());
  Metrics metrics;
  metrics.parsed_ = std::move(parsed);
  return metrics;
}

std::vector<std::string> Metrics::common_names() { return parse(metrics_to_json({}))->names(); }

std::optional<double> Metrics::find(std::string_view name) const {
  const json::value* number = find_number(parsed_->value, name);
  return number == nullptr ? std::nullopt : std::optional(number->to_number<double>());
}

std::vector<std::string> Metrics::names() const {
  std::vector<std::string> names;
  add_names(parsed_->value.get_object(), "", names);
  return names;
}

std::string format_number(double number) {
  if (number != std::round(number)) return fmt::format("{:.3f}", number);
  return fmt::format("{}{}", number < 0 ? "-" : "",
                     fmt::group_digits(static_cast<uint64_t>(std::abs(number))));
}

std::string format_change(double change) { return (change > 0 ? "+" : "") + format_number(change); }

std::string format_percent(double change, double base) {
  if (base == 0) return "";
  return change == 0 ? "0%" : fmt::format("{:+.2f}%", 100 * change / base);
}

}  // namespace dexmill::api
