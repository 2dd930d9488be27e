// What the history answers. history_writes.cpp makes the rows.
#include "storage/history_store.h"

#include "storage/history_rows.h"

namespace dexmill::storage {
namespace {

using history::AppRow;
using history::BuildRow;
using history::find;
using history::JobLink;
using history::Keys;

Status require_app(const Database& database, const AppName& app) {
  if (TRY(database.get(Column::kHistory, Keys(app).app()))) return {};
  return Error::of(ErrorKind::kNotFound,
                   "there is no app \"{}\". `dexmill history` and GET /v1/apps list them.",
                   app.app);
}

// Makes an item of each value. Retention may have removed what a value names since it was read.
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
    if (latest.empty()) return Error{ErrorKind::kNotFound};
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
  const std::optional<BuildRow> row = TRY(find<BuildRow>(database_, keys.build(name)));
  if (!row) {
    TRY(require_app(database_, app));
    return Error::of(ErrorKind::kNotFound, "app \"{}\" has no build \"{}\". List its builds.",
                     app.app, name);
  }
  Build build{name, row->first.time, row->jobs, TRY(job(app, row->latest_job))};
  std::string result = (row->success.id.empty() ? row->nightly_success : row->success).id;
  if (!variant.empty()) {
    const std::string key = keys.series(false, "", variant) + position(row->first);
    result = TRY(find<JobLink>(database_, key)).value_or(JobLink()).id;
  }
  if (result.empty()) return build;
  build.result = result == row->latest_job ? build.latest_job : TRY(job(app, result));
  return build;
}

Result<JobRecord> HistoryStore::job(const AppName& app, const std::string& id) const {
  std::optional<JobRecord> job = TRY(find<JobRecord>(database_, Keys(app).job(id)));
  if (job) return *std::move(job);
  return Error::of(ErrorKind::kNotFound, "app \"{}\" has no job \"{}\". Each build lists its jobs.",
                   app.app, id);
}

Result<Page<Build>> HistoryStore::builds(const AppName& app, const std::string& branch,
                                         const PageRequest& page) const {
  TRY(require_app(database_, app));
  return load_each<Build>(TRY(history::values(database_, Keys(app).builds(branch), page)),
                          [&](const std::string& name) { return build(app, name); });
}

Result<Page<JobRecord>> HistoryStore::jobs_of(const AppName& app, const std::string& build,
                                              const PageRequest& page) const {
  return load_each<JobRecord>(TRY(history::values(database_, Keys(app).jobs(build), page)),
                              [&](const std::string& id) { return job(app, id); });
}

Result<Page<Point>> HistoryStore::series(const AppName& app, const SeriesFilter& filter,
                                         PageRequest page) const {
  TRY(require_app(database_, app));
  if (filter.until <= filter.since) return Page<Point>();
  page.cursor = std::max(page.cursor, sortable(~(filter.until - 1)));
  const std::string prefix = Keys(app).series(filter.nightly, filter.branch, filter.variant);
  Page<std::string> links = TRY(history::values(database_, prefix, page));
  // A cursor is the position of the next point.
  if (links.next_cursor > history::position({.time = filter.since})) links.next_cursor.clear();
  return load_each<Point>(links, [&](const std::string& bytes) -> Result<Point> {
    const JobLink link = TRY(decode<JobLink>(bytes));
    if (link.time < filter.since) return Error{ErrorKind::kNotFound};
    return Point{link.time, TRY(job(app, link.id))};
  });
}

}  // namespace dexmill::storage
