#include "server/housekeeper.h"

#include <condition_variable>
#include <mutex>

#include "scheduler/service/nightly.h"

namespace dexmill::server {
namespace {

struct Housekeeper {
  Status retain(const std::stop_token& stop) const {
    const scheduler::Removed removed = TRY(scheduler::apply_retention(
        chores.retention, storage::now(), service, journal, blobs, stop));
    if (removed.blobs + removed.jobs == 0) return {};
    log.write("retention",
              {{"blobs", removed.blobs}, {"bytes", removed.bytes}, {"jobs", removed.jobs}});
    return {};
  }

  Status run_nightly() const {
    if (!chores.nightly_start || service.draining()) return {};
    for (const storage::BatchRecord& batch : TRY(scheduler::start_nightly_batches(
             *chores.nightly_start, storage::now(), {service, journal}, journal))) {
      log.write("nightly", {{"team", batch.team},
                            {"batch", batch.id},
                            {"jobs", batch.jobs.size()},
                            {"refused", batch.refused.size()}});
    }
    return {};
  }

  void attempt(std::string_view chore, const std::function<Status()>& work) const {
    const Status done = catching_exceptions(work).within(chore);
    if (!done) log.write("warning", {{"message", done.error().message}});
  }

  void operator()(const std::stop_token& stop) const {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    std::condition_variable_any sleep;
    while (!stop.stop_requested()) {
      attempt("retention", [&] { return retain(stop); });
      attempt("the nightly batch", [&] { return run_nightly(); });
      sleep.wait_for(lock, stop, std::chrono::minutes(1), [] { return false; });
    }
  }

  Chores chores;
  scheduler::JobService& service;
  const storage::JobStore& journal;
  storage::BlobStore& blobs;
  Log log;
};

}  // namespace

std::jthread start_housekeeper(const Chores& chores, scheduler::JobService& service,
                               const scheduler::JobService::Parts& parts, const Log& log) {
  return std::jthread(Housekeeper{chores, service, parts.jobs, parts.blobs, log});
}

}  // namespace dexmill::server
