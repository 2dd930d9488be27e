#include "api/series.h"

#include <algorithm>
#include <boost/algorithm/string/split.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/value_from.hpp>
#include <charconv>
#include <chrono>
#include <cmath>
#include <ctime>

#include "api/describe.h"
#include "api/escapes.h"
#include "api/metrics.h"
#include "support/suggest.h"

namespace dexmill::api {
namespace {

constexpr size_t kMaxNames = 50;

json::value number_or_null(std::optional<double> number) {
  if (!number) return nullptr;
  if (*number == std::round(*number)) return static_cast<int64_t>(*number);
  return *number;
}

// With the digits that JSON has, so that the command line prints the same CSV as the server.
std::string csv_number(std::optional<double> number) {
  if (!number) return "";
  std::string text = to_text(number_or_null(number));
  text.pop_back();
  return text;
}

Status check_names(const Series& series, const storage::JobRecord& newest) {
  for (size_t index = 0; index < series.names.size(); ++index) {
    const auto has_it = [&](const SeriesPoint& point) { return point.values[index].has_value(); };
    if (std::ranges::any_of(series.points.items, has_it)) continue;
    const std::string& name = series.names[index];
    return Error::bad_input(
        "these builds have no metric \"{}\".{} A metric is the path of a number in the report.",
        name, did_you_mean(name, TRY(Metrics::parse(newest.metrics)).names()));
  }
  return {};
}

}  // namespace

Result<std::vector<std::string>> parse_metric_names(std::string_view text) {
  if (text.empty()) {
    return std::vector<std::string>{std::string(kDexBytes), "dex_bytes.before",
                                    "package_bytes.after", "methods.total",
                                    std::string(kTotalSeconds)};
  }
  std::vector<std::string> names;
  boost::split(names, text, [](char c) { return c == ','; });
  if (names.size() > kMaxNames) {
    return Error::bad_input("{} metrics are named. Give at most {}.", names.size(), kMaxNames);
  }
  return names;
}

Result<Series> make_series(std::string app, std::vector<std::string> names,
                           const storage::Page<storage::Point>& points, bool is_first_page) {
  Series series{std::move(app), std::move(names), {.next_cursor = points.next_cursor}};
  for (const auto& [time, job] : points.items) {
    SeriesPoint point{time, job.build, job.id, job.labels};
    const Metrics metrics = TRY(Metrics::parse(job.metrics));
    for (const std::string& name : series.names) point.values.push_back(metrics.find(name));
    series.points.items.push_back(std::move(point));
  }
  if (is_first_page && !points.items.empty()) TRY(check_names(series, points.items.front().job));
  return series;
}

std::string series_to_json(const Series& series) {
  json::array points;
  for (const SeriesPoint& point : series.points.items) {
    json::object out = {
        {"time", time_or_null(point.time)}, {"build", point.build}, {"job", point.job}};
    add_labels(point.labels, out);
    out["value"] = number_or_null(point.values.front());
    json::object& values = out["values"].emplace_object();
    for (size_t index = 0; index < series.names.size(); ++index) {
      values[series.names[index]] = number_or_null(point.values[index]);
    }
    points.push_back(std::move(out));
  }
  json::object out = {{"app", series.app}, {"names", json::value_from(series.names)}};
  out["points"] = std::move(points);
  out["next_cursor"] = text_or_null(series.points.next_cursor);
  return to_text(std::move(out));
}

Result<Series> series_from_json(std::string_view text) try {
  const json::value in = json::parse(text);
  Series series{text_of(in.at("app"))};
  for (const json::value& name : in.at("names").as_array()) series.names.push_back(text_of(name));
  series.points.next_cursor = text_of(in.at("next_cursor"));
  for (const json::value& item : in.at("points").as_array()) {
    SeriesPoint point{TRY(parse_time(text_of(item.at("time")))), text_of(item.at("build")),
                      text_of(item.at("job")), read_labels(item)};
    for (const std::string& name : series.names) {
      const json::value& value = item.at("values").at(name);
      point.values.push_back(value.is_null() ? std::nullopt
                                             : std::optional(value.to_number<double>()));
    }
    series.points.items.push_back(std::move(point));
  }
  return series;
} catch (const std::exception&) {
  return Error::io("the reply is not a dexmill series. Check --server.");
}

std::string series_to_csv(const Series& series) {
  std::string csv = "time,build,job,commit,branch,variant";
  for (const std::string& name : series.names) csv += ',' + csv_field(name);
  csv += "\r\n";
  for (const SeriesPoint& point : series.points.items) {
    csv += text_of(time_or_null(point.time));
    for (const std::string* text : {&point.build, &point.job, &point.labels.commit,
                                    &point.labels.branch, &point.labels.variant}) {
      csv += ',' + csv_field(*text);
    }
    for (const std::optional<double> value : point.values) csv += ',' + csv_number(value);
    csv += "\r\n";
  }
  return csv;
}

Result<uint64_t> parse_time(const std::string& text) {
  std::tm time{};
  double fraction = 0;
  const char* rest = strptime(text.c_str(), "%Y-%m-%d", &time);
  if (rest != nullptr && *rest != '\0') {
    rest = strptime(rest, "T%H:%M:%S", &time);
    if (rest != nullptr && *rest == '.') {
      rest =
          std::from_chars(rest, text.data() + text.size(), fraction, std::chars_format::fixed).ptr;
    }
    if (rest != nullptr) rest = strptime(rest, "%z", &time);
  }
  const int64_t offset = time.tm_gmtoff;  // timegm clears it.
  const bool is_day = std::chrono::year_month_day(std::chrono::year(time.tm_year + 1900),
                                                  std::chrono::month(time.tm_mon + 1),
                                                  std::chrono::day(time.tm_mday))
                          .ok();
  const int64_t seconds = timegm(&time) - offset;
  if (rest == nullptr || *rest != '\0' || !is_day || seconds < 0) {
    return Error::bad_input("\"{}\" is not a time like 2026-03-31 or 2026-03-31T18:30:00Z", text);
  }
  return static_cast<uint64_t>(seconds * 1000 + std::llround(fraction * 1000));
}

}  // namespace dexmill::api
