// Each app's builds, and the series of their results. All of it derives from the jobs that it is
// told of, and it reads no other rows, so replaying those jobs into an empty database rebuilds it.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "storage/database.h"
#include "storage/job_record.h"
#include "storage/job_store.h"
#include "storage/page.h"
#include "support/result.h"

namespace dexmill::storage {

// Jobs appear here as they were when they were added or when they finished, without their request.

struct AppName {
  std::string team;
  std::string app;
};

struct Build {
  std::string name;
  uint64_t created_at = 0;
  uint64_t job_count = 0;
  JobRecord latest_job;
  // The last submitted of its jobs that succeeded. A nightly one counts only if no other did.
  std::optional<JobRecord> result;
};

struct App {
  std::string name;
  uint64_t build_count = 0;
  Build latest_build;
  std::optional<JobRecord> result;  // Of the newest build that has one.
};

// An empty label stands for any.
struct SeriesFilter {
  bool nightly = false;
  std::string branch;
  std::string variant;
  uint64_t since = 0;
  uint64_t until = UINT64_MAX;  // The first time that is left out.
};

// The nightly series has a point for each job that succeeded. The other has one for each build, at
// the time of its first job, with the last submitted of those that fit the filter and succeeded.
struct Point {
  uint64_t time = 0;
  JobRecord job;
};

// Reads are safe on any thread. What is absent, or is another team's, is kNotFound.
class HistoryStore final : public JobFollower {
 public:
  explicit HistoryStore(Database& database) : database_(database) {}

  Status added(const JobRecord& job, Writes& writes) override;
  Status finished(const JobRecord& job, Writes& writes) override;
  Status forgotten(const JobRecord& job, Writes& writes) override;

  Result<Page<App>> apps(const std::string& team, const PageRequest& page) const;  // By name.
  // With a variant, `result` is of that variant.
  Result<Build> build(const AppName& app, const std::string& name,
                      const std::string& variant = "") const;
  Result<JobRecord> job(const AppName& app, const std::string& id) const;

  // These three are newest first. An empty `branch` stands for any.
  Result<Page<Build>> builds(const AppName& app, const std::string& branch,
                             const PageRequest& page) const;
  Result<Page<JobRecord>> jobs_of(const AppName& app, const std::string& build,
                                  const PageRequest& page) const;
  Result<Page<Point>> series(const AppName& app, const SeriesFilter& filter,
                             PageRequest page) const;

 private:
  const Database& database_;
};

}  // namespace dexmill::storage
