// Puts what the server does into its log and its Prometheus metrics.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "server/http.h"
#include "server/log.h"

namespace dexmill::storage {
struct JobRecord;
}

namespace dexmill::server {

// Safe on any thread. No metric names a team, an app or a build: every team may read them.
class Monitor {
 public:
  struct Levels {
    uint64_t connections = 0;
    uint64_t jobs_queued = 0;
    uint64_t jobs_running = 0;
    uint64_t memory_reserved = 0;
    uint64_t memory_limit = 0;
  };

  explicit Monitor(Log log);
  ~Monitor();

  void note_reply(const Exchange& exchange);
  void note_finished(const storage::JobRecord& job);

  // In Prometheus's text format.
  std::string metrics(const Levels& now) const;

 private:
  struct Families;

  Log log_;
  std::unique_ptr<Families> families_;
};

}  // namespace dexmill::server
