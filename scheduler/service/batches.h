// Many apps as one run, on top of the queue of jobs.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "api/batch.h"
#include "scheduler/service/job_service.h"
#include "storage/job_store.h"
#include "support/result.h"

namespace dexmill::scheduler {

// A handle, which is safe on any thread.
class Batches {
 public:
  Batches(JobService& service, const storage::JobStore& journal)
      : service_(service), journal_(journal) {}

  // An app for which no job can be made is listed as refused, and does not stop the others.
  Result<api::BatchStatus> submit(const Origin& origin, const api::BatchRequest& request,
                                  JobService::Limits limits = JobService::Limits::kApply) const;
  // After kBusy: when the team might have room for this request.
  Result<std::chrono::seconds> retry_after(const std::string& team,
                                           const api::BatchRequest& request) const;

  Result<api::BatchStatus> status(const std::string& team, const std::string& id) const;
  Result<storage::Page<api::BatchStatus>> list(const std::string& team,
                                               const storage::PageRequest& page) const;
  // Cancels the jobs that have not finished.
  Result<api::BatchStatus> cancel(const std::string& team, const std::string& id) const;
  // As JobService's, for the end of the last job.
  [[nodiscard]] std::shared_ptr<const void> watch(const storage::BatchRecord& batch,
                                                  const std::function<void()>& wake) const;

 private:
  Result<api::BatchStatus> status_of(storage::BatchRecord record) const;

  JobService& service_;
  const storage::JobStore& journal_;
};

}  // namespace dexmill::scheduler
