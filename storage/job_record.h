// What the journal keeps of a job and of a batch. Times are milliseconds since 1970, and zero for
// "not yet" or "never". No name holds a NUL.
#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <tuple>
#include <vector>

#include "support/result.h"

namespace dexmill::storage {

inline uint64_t now() {
  const auto since_1970 = std::chrono::system_clock::now().time_since_epoch();
  return std::chrono::duration_cast<std::chrono::milliseconds>(since_1970).count();
}

// Both are stored by number, so new values go at the end.
enum class JobState : uint8_t { kQueued, kRunning, kSucceeded, kFailed, kCancelled };
enum class Priority : uint8_t { kInteractive, kBatch };

constexpr bool is_finished(JobState state) { return state > JobState::kRunning; }

// Each may be empty.
struct Labels {
  std::string commit;
  std::string branch;
  std::string variant;

  static auto fields(auto& r) { return std::tie(r.commit, r.branch, r.variant); }
};

struct JobRecord {
  std::string id;
  uint64_t sequence = 0;  // The order of submission, from 1.
  std::string team;
  std::string app;  // Empty for a job that is in no history.
  std::string build;
  Labels labels;
  Priority priority = Priority::kInteractive;
  std::string batch;           // The id of its batch. Such jobs make up the nightly series.
  bool repeats_input = false;  // Its batch took the request from the app's latest job.
  std::string idempotency_key;
  std::string fingerprint;  // Of all that was asked, to tell a repeat from a reused key.
  std::string request;      // JSON.
  uint64_t dex_bytes = 0;   // Of the input, for admission.

  JobState state = JobState::kQueued;
  bool isolated = false;  // The server died while it ran, so it now runs in a process of its own.
  uint32_t crashes = 0;   // Of that process.
  uint64_t created_at = 0;
  uint64_t started_at = 0;
  uint64_t finished_at = 0;
  uint64_t deadline_at = 0;

  Error error;  // If it failed.
  // If it succeeded: digests of the team's blobs. Retention may have removed the artifact.
  std::string artifact;
  std::string mapping;
  std::string report;
  std::string profile;  // If it has a baseline profile.
  std::string sizes;    // Of its classes, if it has an app.
  std::string metrics;  // JSON.

  static auto fields(auto& r) {
    return std::tie(r.id, r.sequence, r.team, r.app, r.build, r.labels, r.priority, r.batch,
                    r.repeats_input, r.idempotency_key, r.fingerprint, r.request, r.dex_bytes,
                    r.state, r.isolated, r.crashes, r.created_at, r.started_at, r.finished_at,
                    r.deadline_at, r.error, r.artifact, r.mapping, r.report, r.profile, r.sizes,
                    r.metrics);
  }
};

// An app of a batch for which no job could be made.
struct RefusedApp {
  std::string app;
  Error error;

  static auto fields(auto& r) { return std::tie(r.app, r.error); }
};

struct BatchRecord {
  std::string id;
  uint64_t sequence = 0;
  std::string team;
  std::string idempotency_key;
  std::string fingerprint;
  uint64_t created_at = 0;
  std::vector<std::string> jobs;  // Ids.
  std::vector<RefusedApp> refused;

  static auto fields(auto& r) {
    return std::tie(r.id, r.sequence, r.team, r.idempotency_key, r.fingerprint, r.created_at,
                    r.jobs, r.refused);
  }
};

}  // namespace dexmill::storage
