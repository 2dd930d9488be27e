// Real folders, processes and servers for tests. Everything here throws if it fails.
#pragma once

#include <sys/types.h>

#include <condition_variable>
#include <filesystem>
#include <functional>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "api/http_call.h"
#include "scheduler/engine.h"
#include "server/server.h"
#include "storage/data_folder.h"
#include "tests/fixtures/files.h"

namespace dexmill::harness {

namespace fs = std::filesystem;

using fixtures::Folder;
using fixtures::must;

// A DEX file that shrinks.
std::string sample_dex();

std::string read_text(const fs::path& path);
void write_text(const fs::path& path, std::string_view bytes);  // Makes its folder too.
std::vector<std::string> names_in(const fs::path& folder);      // Sorted, hidden ones too.

// What `pointer` finds in a JSON text: a string's text, or else JSON.
std::string json_at(std::string_view text, std::string_view pointer);

// Waits for what another thread or process is about to do.
void wait_until(const std::function<bool()>& condition);

struct Outcome {
  int status = 0;  // Minus the signal, if one killed it.
  std::string out;
  std::string err;
};

class Process {
 public:
  // Standard error goes to `terminal`, if that is given.
  Process(const std::vector<std::string>& command, const fs::path& folder,
          const fs::path& terminal = {});
  ~Process();

  void signal(int number) const;
  bool has_pending_signal() const;
  std::string out() const { return read_text(streams_ / "out"); }
  Outcome wait();

 private:
  Folder streams_;
  pid_t pid_ = 0;
};

// Calls the server at this port of 127.0.0.1.
struct Endpoint {
  uint16_t port = 0;
  std::string token;  // Sent with every call, unless it is empty.

  std::string url() const { return "http://127.0.0.1:" + std::to_string(port); }
  api::HttpReply call(const std::string& method, const std::string& target,
                      std::string_view body = {},
                      const std::map<std::string, std::string>& headers = {}) const;
  std::string get(const std::string& target) const;  // The body, which must come with a 200.
  std::string post_job(const std::string& query, std::string_view body) const;  // Gives the id.
  std::string state_of(const std::string& id) const;
  std::string finished_job(const std::string& id) const;  // Waits; gives its JSON.
};

// A server in this process, whose jobs can be held back before they reach the real engine.
class TestServer : public Endpoint {
 public:
  explicit TestServer(const fs::path& data, server::ServerOptions options = {},
                      std::vector<std::string> child_command = {DEXMILL_BINARY, "isolated-job"});

  // From the first token on, the server answers only those who have one.
  Endpoint make_token(const std::string& team, storage::Role role);
  const std::vector<server::Route>& routes() const { return server_->routes(); }

  scheduler::JobService& service() { return server_->service(); }
  storage::DataFolder& data() { return *data_; }

  void hold_jobs(bool held);
  void wait_until_holding(int jobs);
  std::string last_cache_scope();  // That the engine was given.

 private:
  Result<scheduler::JobResult> run_job(const scheduler::JobSpec& job);

  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool held_ = false;
  int holding_ = 0;
  std::string last_cache_scope_;

  std::unique_ptr<storage::DataFolder> data_;
  std::unique_ptr<storage::TokenStore> tokens_;
  scheduler::Engine engine_;
  std::unique_ptr<server::Server> server_;
  std::jthread network_;
};

}  // namespace dexmill::harness
