// The subcommands. main.cpp parses their arguments and turns an error into an exit status.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "api/client.h"
#include "api/history_client.h"
#include "api/job_request.h"
#include "cli/budget.h"
#include "cli/outputs.h"
#include "storage/cache.h"
#include "support/result.h"

namespace dexmill::cli {

struct OptimizeArguments {
  api::JobRequest job;
  std::string output;
  std::string cache;  // Empty for none.
  uint64_t cache_bytes = storage::Cache::kDefaultMaxBytes;
  unsigned threads = 0;  // Zero for one on each core.
  Summary summary = Summary::kPrint;
};
Status optimize(OptimizeArguments arguments);

struct SubmitArguments {
  api::JobRequest job;
  std::string output;
  api::ServerAccess server;
  std::map<std::string, std::string> fields;  // Those of api::kSubmissionFields that were given.
  std::string idempotency_key;
  std::string fallback;  // Empty, "local" or "copy".
  BudgetArguments budget;
  bool json = false;
};
Status submit(const SubmitArguments& arguments);

struct BatchArguments {
  std::string file;
  bool all_apps = false;
  api::JobRequest options;  // For each app that has an input.
  api::ServerAccess server;
  std::map<std::string, std::string> fields;  // As for `submit`.
  std::string idempotency_key;
  bool json = false;
};
Status batch(const BatchArguments& arguments);

struct ServeArguments {
  std::string data;
  std::string listen = "127.0.0.1:8080";
  std::string tls_certificate;  // Both or neither.
  std::string tls_key;
  bool plain_http = false;
  unsigned threads = 0;
  unsigned jobs = 0;    // Zero to go by the number of cores.
  uint64_t memory = 0;  // Zero to go by the machine.
  uint64_t cache_bytes = storage::Cache::kDefaultMaxBytes;
  unsigned drain_seconds = 25;
  bool share_cache = false;
  std::optional<std::string> nightly;
  // Those that are absent keep the server's defaults.
  std::optional<unsigned> queue;
  std::optional<unsigned> team_queue;
  std::optional<unsigned> team_jobs_per_hour;
  std::optional<unsigned> job_timeout_seconds;
  std::optional<unsigned> package_days;
  std::optional<uint64_t> package_bytes;
  std::optional<unsigned> history_days;
};
Status serve(const ServeArguments& arguments);

// What a server starts to run one job in a process of its own.
inline constexpr const char* kIsolatedJobCommand = "isolated-job";
Status run_isolated_job(unsigned threads);

struct BackupArguments {
  std::string data;
  std::string backup;
  bool without_packages = false;
};
Status backup(const BackupArguments& arguments);
Status restore(const BackupArguments& arguments);

struct TokenArguments {
  std::string data;  // If this is empty, the server is asked.
  api::ServerAccess server;
  std::string team;
  std::string role = "submit";
  std::string note;
  std::string id;
  bool json = false;
};
Status create_token(const TokenArguments& arguments);
Status list_tokens(const TokenArguments& arguments);
Status revoke_token(const TokenArguments& arguments);

struct ExplainArguments {
  api::JobRequest job;
  std::string pattern;
};
Status explain(ExplainArguments arguments);
Status why(ExplainArguments arguments);

struct RetraceArguments {
  std::string mapping;
  std::string trace;  // Empty for standard input.
  // For a build that a server has. `mapping` is then the trace.
  api::ServerAccess server;
  std::optional<std::string> app;
  std::optional<std::string> build;
  std::string job;
};
Status retrace(const RetraceArguments& arguments);

struct HistoryArguments {
  api::ServerAccess server;
  std::optional<std::string> app;  // Without it the apps are listed.
  api::SeriesQuery query;
  bool csv = false;
  bool json = false;
};
Status history(const HistoryArguments& arguments);

struct DiffArguments {
  api::ServerAccess server;
  std::string app;
  api::Base base;
  std::string head;
  std::string variant;
  size_t limit = 20;
  bool markdown = false;
  bool json = false;
};
Status diff(const DiffArguments& arguments);

struct BisectArguments {
  api::JobRequest job;
  std::vector<std::string> command;
  unsigned threads = 0;
};
Status bisect(BisectArguments arguments);

Status list_passes();

}  // namespace dexmill::cli
