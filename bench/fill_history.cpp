// Stores many builds of one app, with the results of a job that it has, for bench/history.
// usage: fill_history DATA JOB COUNT
#include "storage/data_folder.h"
#include "storage/token_store.h"
#include "support/number.h"

namespace dexmill {
namespace {

constexpr uint64_t kMinute = 60'000;
constexpr uint64_t kBuildsPerBranch = 100;

Status fill(const char* folder, const char* id, std::string_view count_text) {
  const uint64_t count = TRY(parse_number<uint64_t>(count_text, 1, 10'000'000));
  const std::unique_ptr<storage::DataFolder> data = TRY(storage::DataFolder::open(folder));
  const storage::JobRecord model = TRY(data->jobs().job(std::string(storage::kDefaultTeam), id));
  for (uint64_t number = 1; number <= count; ++number) {
    storage::JobRecord job = model;
    // Rising ids spare the journal most of its merging. The history is not ordered by them.
    job.id = storage::sortable(number);
    job.build = std::to_string(number);
    job.labels = {random_name(),
                  number % 10 == 0 ? "main" : fmt::format("change-{}", number / kBuildsPerBranch)};
    job.created_at = model.created_at - (count + 1 - number) * kMinute;
    job.state = storage::JobState::kQueued;
    job.metrics.clear();
    TRY(data->jobs().add(job));
    job.state = storage::JobState::kSucceeded;
    job.metrics = model.metrics;
    TRY(data->jobs().update(job));
  }
  return {};
}

}  // namespace
}  // namespace dexmill

int main(int argc, char** argv) try {
  if (argc != 4) throw std::runtime_error("usage: fill_history DATA JOB COUNT");
  const dexmill::Status status = dexmill::fill(argv[1], argv[2], argv[3]);
  if (!status) throw std::runtime_error(status.error().message);
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
