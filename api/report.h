// What a job did. Its JSON is `OUT.report.json`.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace dexmill::api {

struct BeforeAfter {
  uint64_t before = 0;
  uint64_t after = 0;
};

struct PassedThrough {
  std::string method;
  std::string reason;
  bool input_fault = false;  // Otherwise the fault is ours.
};

// How much of one profile was about the input.
struct ProfileMatch {
  std::string name;
  std::string kind;
  uint64_t entries = 0;
  uint64_t matched = 0;
};

// A stretch of one thread's work. Times are in microseconds, from the start of the job.
struct TraceEvent {
  std::string_view name;  // A literal.
  uint32_t track = 0;     // 0 for the job's own thread, then one for each thread of the pool.
  uint32_t loop = 0;      // Which of the job's parallel loops, from 1; 0 on its own thread.
  double start = 0;
  double duration = 0;
  double cpu = 0;
};

struct Report {
  std::string input_kind;  // apk, aab, zip or dex.
  uint32_t min_sdk = 0;
  std::string lines;  // unchanged, added or renumbered.
  struct {
    uint64_t total = 0;           // With code.
    uint64_t optimized = 0;       // Went through SSA and the pipeline.
    uint64_t rewritten = 0;       // Those of the output that have new instructions.
    uint64_t left_alone = 0;      // By choice.
    uint64_t passed_through = 0;  // Failures.
    uint64_t unreachable = 0;     // Removed before any was optimized.
  } methods;
  struct {
    uint64_t hits = 0;
    uint64_t misses = 0;
    uint64_t verified = 0;   // Hits that were computed again.
    uint64_t differing = 0;  // Of those.
  } cache;
  BeforeAfter dex_bytes;
  BeforeAfter package_bytes;
  std::map<std::string, std::map<std::string, int64_t>> passes;
  std::vector<std::pair<std::string, double>> phase_seconds;  // In order.
  std::vector<PassedThrough> passed_through;
  std::vector<ProfileMatch> profiles;
  std::vector<std::string> warnings;
  std::vector<std::string> inline_decisions;  // Lines of CSV, if they were asked for.
  std::vector<TraceEvent> trace;              // If it was asked for.
};

}  // namespace dexmill::api
