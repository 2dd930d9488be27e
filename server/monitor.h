// Puts what the server does into its log and its Prometheus metrics.
#pragma once

#include <memory>
#include <string>

#include "scheduler/service/admission.h"
#include "server/http.h"
#include "server/log.h"
#include "storage/job_record.h"

namespace dexmill::server {

// Safe on any thread. No metric names a team, an app or a build: every team may read them.
class Monitor {
 public:
  explicit Monitor(Log log);
  ~Monitor();

  void note_reply(const Exchange& exchange);
  void note_finished(const storage::JobRecord& job);

  // In Prometheus's text format.
  std::string metrics(const scheduler::Load& load, size_t connections) const;

 private:
  struct Families;

  Log log_;
  std::unique_ptr<Families> families_;
};

}  // namespace dexmill::server
