// The rows of Column::kHistory, for the files of HistoryStore. With APP for TEAM \0 NAME \0:
//   a TEAM \0 NAME                                   -> AppRow
//   b APP BUILD                                      -> BuildRow
//   o APP BRANCH \0 POSITION                         -> BUILD
//   j APP BUILD \0 POSITION                          -> ID
//   r APP ID                                         -> JobRecord
//   s APP IS_NIGHTLY BRANCH \0 VARIANT \0 POSITION   -> JobLink
// Each row of `o` and `s` is also there with empty labels, so every filter reads one range of keys.
#pragma once

#include <optional>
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

struct JobLink {
  std::string id;  // Empty for none.
  uint64_t sequence = 0;
  uint64_t time = 0;  // In a series.

  static auto fields(auto& r) { return std::tie(r.id, r.sequence, r.time); }
};

struct BuildRow {
  JobLink first;  // Gives the build its position, also once that job is forgotten.
  uint64_t jobs = 0;
  std::string latest_job;
  JobLink success;  // Of those that are not nightly.
  JobLink nightly_success;
  std::vector<std::string> branches;  // Under which it is listed.

  static auto fields(auto& r) {
    return std::tie(r.first, r.jobs, r.latest_job, r.success, r.nightly_success, r.branches);
  }
};

// Sorts newest first.
inline std::string position(const JobLink& job) {
  return sortable(~job.time) + sortable(~job.sequence);
}

inline std::string apps_prefix(const std::string& team) { return 'a' + team + '\0'; }

class Keys {
 public:
  explicit Keys(const AppName& app)
      : app_(apps_prefix(app.team) + app.app), scope_(app.team + '\0' + app.app + '\0') {}

  const std::string& app() const { return app_; }
  std::string build(const std::string& name) const { return 'b' + scope_ + name; }
  std::string job(const std::string& id) const { return 'r' + scope_ + id; }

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

template <class Row>
Result<std::optional<Row>> find(const Database& database, const std::string& key) {
  const std::optional<std::string> bytes = TRY(database.get(Column::kHistory, key));
  if (!bytes) return std::optional<Row>();
  return std::optional(TRY(decode<Row>(*bytes)));
}

// The values of a page of rows.
inline Result<Page<std::string>> values(const Database& database, const std::string& prefix,
                                        const PageRequest& page) {
  return database.page<std::string>(Column::kHistory, prefix, page, [](std::string_view value) {
    return Result<std::string>(std::string(value));
  });
}

}  // namespace dexmill::storage::history
