// Metrics over builds, as JSON and CSV.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "storage/history_store.h"
#include "support/result.h"

namespace dexmill::api {

struct SeriesPoint {
  uint64_t time = 0;
  std::string build;
  std::string job;
  storage::Labels labels;
  std::vector<std::optional<double>> values;  // One for each name; nothing if the job has none.
};

struct Series {
  std::string app;
  std::vector<std::string> names;
  storage::Page<SeriesPoint> points;
};

// Names with commas between them. Empty text gives the headline metrics.
Result<std::vector<std::string>> parse_metric_names(std::string_view text);

// On the first page, a name that none of the points has is taken for a mistake.
Result<Series> make_series(std::string app, std::vector<std::string> names,
                           const storage::Page<storage::Point>& points, bool is_first_page);

std::string series_to_json(const Series& series);
Result<Series> series_from_json(std::string_view text);
std::string series_to_csv(const Series& series);

// An RFC 3339 time, or a day in UTC, in milliseconds since 1970.
Result<uint64_t> parse_time(const std::string& text);

}  // namespace dexmill::api
