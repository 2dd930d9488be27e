// What the history answers. history_writes.cpp makes the rows.
#include "storage/history_store.h"

#include "storage/history_rows.h"

namespace dexmill::storage {
namespace {

using history::AppRow;
using history::BuildRow;
using history::Keys;
using history::PointRow;
using history::row_at;
using history::value_at;

// For a row that another names. Retention may have removed it since that one was read.
Error just_removed() {
  return Error::of(ErrorKind::kNotFound, "retention has just removed this part of the history.");
}

Result<JobRecord> job_at(const Database& database, const Keys& keys, const std::string& position) {
  JobRecord job = TRY(row_at<JobRecord>(database, keys.job(position)));
  if (job.id.empty()) return just_removed();
  return job;
}

Result<Build> build_at(const Database& database, const Keys& keys, const std::string& position,
                       const std::string& variant) {
  const BuildRow row = TRY(row_at<BuildRow>(database, keys.build(position)));
  Build build{row.name, row.created_at, row.jobs, TRY(job_at(database, keys, row.latest_job))};
  std::string result = row.success.empty() ? row.nightly_success : row.success;
  if (!variant.empty()) {
    result = TRY(row_at<PointRow>(database, keys.series(false, "", variant) + position)).job;
  }
  if (result.empty()) return build;
  build.result = result == row.latest_job ? build.latest_job : TRY(job_at(database, keys, result));
  return build;
}

Status require_app(const Database& database, const AppName& app) {
  if (TRY(database.get(Column::kHistory, Keys(app).app()))) return {};
  return Error::of(ErrorKind::kNotFound,
                   "there is no app \"{}\". `dexmill history` and GET /v1/apps list them.",
                   app.app);
}

// Makes an item of each value, and leaves out those that are not found.
template <class Item, class Load>
Result<Page<Item>> load_each(const Page<std::string>& values, const Load& load) {
  Page<Item> page{.next_cursor = values.next_cursor};
  page.items.reserve(values.items.size());
  for (const std::string& value : values.items) {
    Result<Item> item = load(value);
    if (item) {
      page.items.push_back(*std::move(item));
    } else if (item.error().kind != ErrorKind::kNotFound) {
      return std::move(item).error();
    }
  }
  return page;
}

}  // namespace

Result<Page<App>> HistoryStore::apps(const std::string& team, const PageRequest& page) const {
  const Page<std::string> rows = TRY(history::values(database_, history::apps_prefix(team), page));
  return load_each<App>(rows, [&](const std::string& bytes) -> Result<App> {
    const AppRow row = TRY(decode<AppRow>(bytes));
    const AppName name{team, row.name};
    std::vector<Build> latest = TRY(builds(name, "", {.limit = 1})).items;
    if (latest.empty()) return just_removed();
    App app{row.name, row.builds, std::move(latest.front())};
    app.result = app.latest_build.result;
    if (app.result) return app;
    for (Point& point : TRY(series(name, {}, {.limit = 1})).items) {
      app.result = std::move(point.job);
    }
    return app;
  });
}

Result<Build> HistoryStore::build(const AppName& app, const std::string& name,
                                  const std::string& variant) const {
  const Keys keys(app);
  const std::string position = TRY(value_at(database_, keys.build_named(name)));
  if (!position.empty()) return build_at(database_, keys, position, variant);
  TRY(require_app(database_, app));
  return Error::of(ErrorKind::kNotFound, "app \"{}\" has no build \"{}\". List its builds.",
                   app.app, name);
}

Result<JobRecord> HistoryStore::job(const AppName& app, const std::string& id) const {
  const Keys keys(app);
  const std::string position = TRY(value_at(database_, keys.job_with_id(id)));
  if (!position.empty()) return job_at(database_, keys, position);
  return Error::of(ErrorKind::kNotFound, "app \"{}\" has no job \"{}\". Each build lists its jobs.",
                   app.app, id);
}

Result<Page<Build>> HistoryStore::builds(const AppName& app, const std::string& branch,
                                         const PageRequest& page) const {
  TRY(require_app(database_, app));
  const Keys keys(app);
  return load_each<Build>(
      TRY(history::values(database_, keys.builds(branch), page)),
      [&](const std::string& position) { return build_at(database_, keys, position, ""); });
}

Result<Page<JobRecord>> HistoryStore::jobs_of(const AppName& app, const std::string& build,
                                              const PageRequest& page) const {
  const Keys keys(app);
  return load_each<JobRecord>(
      TRY(history::values(database_, keys.jobs(build), page)),
      [&](const std::string& position) { return job_at(database_, keys, position); });
}

Result<Page<Point>> HistoryStore::series(const AppName& app, const SeriesFilter& filter,
                                         PageRequest page) const {
  TRY(require_app(database_, app));
  if (filter.until <= filter.since) return Page<Point>();
  const Keys keys(app);
  // A cursor is the position of the next point.
  page.cursor = std::max(page.cursor, history::position(filter.until - 1, UINT64_MAX));
  Page<std::string> rows = TRY(
      history::values(database_, keys.series(filter.nightly, filter.branch, filter.variant), page));
  if (rows.next_cursor > history::position(filter.since, 0)) rows.next_cursor.clear();
  return load_each<Point>(rows, [&](const std::string& bytes) -> Result<Point> {
    const PointRow point = TRY(decode<PointRow>(bytes));
    if (point.time < filter.since) return Error{ErrorKind::kNotFound};
    return Point{point.time, TRY(job_at(database_, keys, point.job))};
  });
}

}  // namespace dexmill::storage
