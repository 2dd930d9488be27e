// One app's history, from the client's side.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "api/client.h"
#include "api/diff.h"
#include "api/metrics.h"
#include "api/series.h"
#include "support/result.h"

namespace dexmill::api {

// Empty text leaves a parameter out.
struct SeriesQuery {
  std::vector<std::string> metrics;
  std::string branch;
  std::string variant;
  std::string since;
  std::string until;
  bool nightly = false;
  size_t limit = 20;  // May be more than a page.
};

// The build to compare with: by its name, or else as the latest build of a branch.
struct Base {
  std::string build;
  std::string branch;
};

struct BaseJob {
  std::string build;
  std::string id;
};

class HistoryClient {
 public:
  // `client` outlives this.
  HistoryClient(const Client& client, const std::string& app);

  Result<Series> series(const SeriesQuery& query) const;
  // A branch's latest build is never `head` itself, or a retry would be compared with its first
  // try.
  Result<BaseJob> find_base(const Base& base, const std::string& head,
                            const std::string& variant) const;
  Result<Metrics> metrics_of(const std::string& job) const;
  Result<Diff> diff(const std::string& base, const std::string& head, const std::string& variant,
                    size_t limit) const;
  // `job` may be empty.
  Result<std::string> retrace(const std::string& build, const std::string& job,
                              std::string_view trace) const;

 private:
  std::string build_path(const std::string& build) const;

  const Client& client_;
  std::string path_;
};

}  // namespace dexmill::api
