// The rows of Column::kHistory, for the files of HistoryStore. With APP for TEAM \0 NAME \0:
//   a TEAM \0 NAME                                   -> AppRow
//   b APP POSITION                                   -> BuildRow
//   n APP BUILD                                      -> its POSITION
//   o APP BRANCH \0 POSITION                         -> the same POSITION
//   r APP POSITION                                   -> JobRecord
//   i APP ID                                         -> its POSITION
//   j APP BUILD \0 POSITION                          -> the same POSITION
//   s APP IS_NIGHTLY BRANCH \0 VARIANT \0 POSITION   -> PointRow
// Records are stored by position, so those of a page lie together. Each row of `o` and `s` is also
// there with empty labels, so every filter reads one range of keys.
#pragma once

#include <string>
#include <tuple>
#include <vector>

#include "storage/history_store.h"
#include "storage/record_codec.h"

namespace dexmill::storage::history {

struct AppRow {
  std::string name;
  uint64_t builds = 0;

  static auto fields(auto& r) { return std::tie(r.name, r.builds); }
};

// Of a job, or of the build that it started. The newest sorts first.
inline std::string position(uint64_t created_at, uint64_t sequence) {
  return sortable(~created_at) + sortable(~sequence);
}

// Jobs are named by their positions. Empty is none.
struct BuildRow {
  std::string name;
  uint64_t created_at = 0;
  uint64_t jobs = 0;
  std::string latest_job;
  std::string success;  // Of those that are not nightly.
  std::string nightly_success;
  std::vector<std::string> branches;  // Under which it is listed.

  static auto fields(auto& r) {
    return std::tie(r.name, r.created_at, r.jobs, r.latest_job, r.success, r.nightly_success,
                    r.branches);
  }
};

struct PointRow {
  uint64_t time = 0;
  std::string job;  // Its position.

  static auto fields(auto& r) { return std::tie(r.time, r.job); }
};

inline std::string apps_prefix(const std::string& team) { return 'a' + team + '\0'; }

class Keys {
 public:
  explicit Keys(const AppName& app)
      : app_(apps_prefix(app.team) + app.app), scope_(app.team + '\0' + app.app + '\0') {}

  const std::string& app() const { return app_; }
  std::string build_named(const std::string& name) const { return 'n' + scope_ + name; }
  std::string job_with_id(const std::string& id) const { return 'i' + scope_ + id; }
  std::string build(const std::string& position) const { return 'b' + scope_ + position; }
  std::string job(const std::string& position) const { return 'r' + scope_ + position; }

  // A position follows each of these.
  std::string builds(const std::string& branch) const { return 'o' + scope_ + branch + '\0'; }
  std::string jobs(const std::string& build) const { return 'j' + scope_ + build + '\0'; }
  std::string series(bool nightly, const std::string& branch, const std::string& variant) const {
    return 's' + scope_ + (nightly ? '1' : '0') + branch + '\0' + variant + '\0';
  }

 private:
  std::string app_;
  std::string scope_;
};

// The next two give an empty value for a row that is absent.
inline Result<std::string> value_at(const Database& database, const std::string& key) {
  return TRY(database.get(Column::kHistory, key)).value_or("");
}

template <class Row>
Result<Row> row_at(const Database& database, const std::string& key) {
  return decode<Row>(TRY(value_at(database, key)));
}

// The values of a page of rows.
inline Result<Page<std::string>> values(const Database& database, const std::string& prefix,
                                        const PageRequest& page) {
  return database.page<std::string>(Column::kHistory, prefix, page, [](std::string_view value) {
    return Result<std::string>(std::string(value));
  });
}

}  // namespace dexmill::storage::history
