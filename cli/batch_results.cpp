#include "cli/batch_results.h"

#include <algorithm>

#include "api/describe.h"
#include "api/metrics.h"
#include "api/table.h"

namespace dexmill::cli {
namespace {

namespace json = api::json;
using storage::JobRecord;

std::string state_of(const JobRecord& job) {
  return job.id.empty() ? "refused" : std::string(api::name_of(job.state));
}

struct Figures {
  double before = 0;
  double after = 0;
  double seconds = 0;
};

std::vector<std::string> row_of(std::string app, std::string state, const Figures& figures,
                                std::string job) {
  return {std::move(app),
          std::move(state),
          api::format_number(figures.before),
          api::format_number(figures.after),
          api::format_percent(figures.after - figures.before, figures.before),
          fmt::format("{:.1f}", figures.seconds),
          std::move(job)};
}

}  // namespace

size_t BatchResults::succeeded() const {
  return std::ranges::count(jobs, storage::JobState::kSucceeded, &JobRecord::state);
}

std::string BatchResults::to_table() const {
  constexpr api::Table::Align kRight = api::Table::Align::kRight;
  api::Table table{{{"App"},
                    {"State"},
                    {"DEX before", kRight},
                    {"DEX after", kRight},
                    {"Change", kRight},
                    {"Seconds", kRight},
                    {"Job"},
                    {"Error"}}};
  Figures total;
  for (const JobRecord& job : jobs) {
    const Result<api::Metrics> metrics = api::Metrics::parse(job.metrics);
    if (!metrics) {
      table.rows.push_back({job.app, state_of(job), "", "", "", "", job.id, job.error.message});
      continue;
    }
    const Figures figures{metrics->find("dex_bytes.before").value_or(0),
                          metrics->find(api::kDexBytes).value_or(0),
                          metrics->find(api::kTotalSeconds).value_or(0)};
    table.rows.push_back(row_of(job.app, state_of(job), figures, job.id));
    total = {total.before + figures.before, total.after + figures.after,
             total.seconds + figures.seconds};
  }
  table.rows.push_back(
      row_of("Total", fmt::format("{} of {}", succeeded(), jobs.size()), total, ""));
  if (succeeded() == jobs.size()) table.columns.pop_back();
  for (std::vector<std::string>& row : table.rows) row.resize(table.columns.size());
  return table.to_plain_text();
}

std::string BatchResults::to_json(const std::string& error) const {
  json::array apps;
  for (const JobRecord& job : jobs) {
    const Result<json::value> metrics = api::parse_json(job.metrics);
    apps.push_back(json::object{{"app", job.app},
                                {"state", state_of(job)},
                                {"job", api::text_or_null(job.id)},
                                {"build", api::text_or_null(job.build)},
                                {"metrics", metrics ? *metrics : json::value()},
                                {"error", api::text_or_null(job.error.message)}});
  }
  return api::to_text(json::object{{"batch", api::text_or_null(id)},
                                   {"apps", std::move(apps)},
                                   {"error", api::text_or_null(error)}});
}

}  // namespace dexmill::cli
