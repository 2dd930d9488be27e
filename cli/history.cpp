// `dexmill history`: an app's metrics over its builds, or the list of apps.
#include <algorithm>

#include "api/describe.h"
#include "api/history_client.h"
#include "api/table.h"
#include "cli/commands.h"

namespace dexmill::cli {
namespace {

namespace json = api::json;
using api::SeriesPoint;
using api::Table;

constexpr Table::Align kRight = Table::Align::kRight;
constexpr size_t kShortCommit = 10;

// From RFC 3339.
std::string to_the_minute(const json::value& time) {
  const std::string text = api::text_of(time);
  return text.substr(0, text.rfind(':')).replace(text.find('T'), 1, " ");
}

Status list_apps(const api::Client& client, bool as_json) try {
  json::array apps;
  std::string cursor;
  do {
    const json::value page =
        TRY(api::parse_json(TRY(client.get("/v1/apps?cursor=" + api::percent_encode(cursor)))));
    for (const json::value& app : page.at("apps").as_array()) apps.push_back(app);
    cursor = api::text_of(page.at("next_cursor"));
  } while (!cursor.empty());

  Table table{{{"App"}, {"Builds", kRight}, {"DEX bytes", kRight}, {"Updated (UTC)"}, {"Latest"}}};
  const auto number = [](const json::value& n) {
    return api::format_number(n.to_number<double>());
  };
  for (const json::value& app : apps) {
    const json::value& dex = app.at("dex_bytes");
    table.rows.push_back({api::text_of(app.at("app")), number(app.at("builds")),
                          dex.is_null() ? "-" : number(dex.at("after")),
                          to_the_minute(app.at("updated_at")),
                          api::text_of(app.at("latest_build"))});
  }
  fmt::print("{}", as_json ? api::to_text(json::object{{"apps", apps}}) : table.to_plain_text());
  return {};
} catch (const std::exception&) {
  return Error::io("the reply is not a list of dexmill's apps. Check --server.");
}

// Leaves out the labels that no point has.
void add_label_columns(const std::vector<SeriesPoint>& points, Table& table) {
  using storage::Labels;
  for (const auto& [title, label] : {std::pair("Branch", &Labels::branch),
                                     {"Variant", &Labels::variant},
                                     {"Commit", &Labels::commit}}) {
    const auto is_absent = [label = label](const SeriesPoint& p) {
      return (p.labels.*label).empty();
    };
    if (std::ranges::all_of(points, is_absent)) continue;
    table.columns.push_back({title});
    for (size_t row = 0; row < points.size(); ++row) {
      const std::string& text = points[row].labels.*label;
      table.rows[row].push_back(label == &Labels::commit ? text.substr(0, kShortCommit) : text);
    }
  }
}

// The first metric is followed by its change since the row below.
void add_value_columns(const api::Series& series, Table& table) {
  const std::vector<SeriesPoint>& points = series.points.items;
  for (size_t index = 0; index < series.names.size(); ++index) {
    table.columns.push_back({series.names[index], kRight});
    if (index == 0) table.columns.push_back({"Change", kRight});
    for (size_t row = 0; row < points.size(); ++row) {
      const std::optional<double> value = points[row].values[index];
      table.rows[row].push_back(value ? api::format_number(*value) : "-");
      if (index != 0) continue;
      const bool has_both = value && row + 1 < points.size() && points[row + 1].values[0];
      table.rows[row].push_back(has_both ? api::format_change(*value - *points[row + 1].values[0])
                                         : "");
    }
  }
}

std::string series_to_plain_text(const api::Series& series, bool is_nightly) {
  if (series.points.items.empty()) {
    return fmt::format("No job of this series has succeeded.{}\n",
                       is_nightly ? "" : " Those of batches are under --nightly.");
  }
  Table table{{{"Time (UTC)"}, {"Build"}}};
  for (const SeriesPoint& point : series.points.items) {
    table.rows.push_back({to_the_minute(api::time_or_null(point.time)), point.build});
  }
  add_label_columns(series.points.items, table);
  add_value_columns(series, table);
  return table.to_plain_text();
}

}  // namespace

Status history(const HistoryArguments& arguments) {
  const api::Client client = TRY(api::Client::make(arguments.server, {}));
  if (!arguments.app) return list_apps(client, arguments.json);
  TRY(api::check_name("--app", *arguments.app));
  const api::Series series =
      TRY(api::HistoryClient(client, *arguments.app).series(arguments.query));
  fmt::print("{}", arguments.json  ? api::series_to_json(series)
                   : arguments.csv ? api::series_to_csv(series)
                                   : series_to_plain_text(series, arguments.query.nightly));
  if (!arguments.json && !series.points.next_cursor.empty()) {
    std::fflush(stdout);
    fmt::print(stderr, "dexmill: there are older builds. Raise --limit to see them.\n");
  }
  return {};
}

}  // namespace dexmill::cli
