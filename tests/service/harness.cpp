#include "tests/service/harness.h"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <csignal>
#include <fstream>
#include <sstream>

#include "api/json.h"
#include "tests/fixtures/smali.h"

namespace dexmill::harness {

std::string sample_dex() {
  return std::string(as_text(fixtures::assemble_smali(R"(
.class public LSample;
.super Ljava/lang/Object;
.method public static answer()I
  .registers 4
  const/16 v0, 40
  const/4 v1, 2
  add-int v2, v0, v1
  mul-int v3, v2, v2
  add-int v3, v3, v0
  add-int v3, v3, v1
  move v0, v2
  return v0
.end method
)")));
}

std::string read_text(const fs::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw std::runtime_error("cannot read " + path.string());
  return (std::ostringstream() << file.rdbuf()).str();
}

void write_text(const fs::path& path, std::string_view bytes) {
  fs::create_directories(path.parent_path());
  fixtures::write_file(path, as_bytes(bytes));
}

std::vector<std::string> names_in(const fs::path& folder) {
  std::vector<std::string> names;
  for (const auto& entry : fs::directory_iterator(folder)) names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string json_at(std::string_view text, std::string_view pointer) {
  const api::json::value document = must(api::parse_json(text));
  api::json::error_code error;
  const api::json::value* value = document.find_pointer(pointer, error);
  if (value == nullptr) return fmt::format("(no {} in {})", pointer, text);
  return value->is_string() ? std::string(value->get_string()) : api::json::serialize(*value);
}

void wait_until(const std::function<bool()>& condition) {
  for (int attempt = 0; !condition(); ++attempt) {
    if (attempt == 12'000) throw std::runtime_error("waited a minute in vain");
    std::this_thread::sleep_for(std::chrono::milliseconds(5));
  }
}

Process::Process(const std::vector<std::string>& command, const fs::path& folder,
                 const fs::path& terminal) {
  write_text(streams_ / "out", "");
  write_text(streams_ / "err", "");
  const fs::path err = terminal.empty() ? streams_ / "err" : terminal;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, 1, (streams_ / "out").c_str(), O_WRONLY, 0);
  posix_spawn_file_actions_addopen(&actions, 2, err.c_str(), O_WRONLY | O_NOCTTY, 0);
  posix_spawn_file_actions_addclosefrom_np(&actions, 3);  // Such as a TestServer's socket.
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  char* no_environment = nullptr;  // So no proxy and no TERM.
  const int error =
      posix_spawnp(&pid_, arguments[0], &actions, nullptr, arguments.data(), &no_environment);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::runtime_error("cannot start " + command[0]);
}

Process::~Process() {
  if (pid_ == 0) return;
  signal(SIGKILL);
  waitpid(pid_, nullptr, 0);
}

void Process::signal(int number) const {
  if (pid_ != 0) kill(pid_, number);
}

bool Process::has_pending_signal() const {
  const std::string status = read_text(fmt::format("/proc/{}/status", pid_));
  return status.find("ShdPnd:") != status.find("ShdPnd:\t0000000000000000");
}

Outcome Process::wait() {
  int status = 0;
  wait_until([&] { return waitpid(pid_, &status, WNOHANG) == pid_; });
  pid_ = 0;
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), out(),
          read_text(streams_ / "err")};
}

api::HttpReply Endpoint::call(const std::string& method, const std::string& target,
                              std::string_view body,
                              const std::map<std::string, std::string>& headers) const {
  api::HttpCall call{"127.0.0.1", port, method, target, headers, as_bytes(body)};
  if (!token.empty()) call.headers.emplace("Authorization", "Bearer " + token);
  return must(api::perform(call));
}

std::string Endpoint::get(const std::string& target) const {
  const api::HttpReply reply = call("GET", target);
  if (reply.status != 200) throw std::runtime_error(reply.body);
  return reply.body;
}

std::string Endpoint::post_job(const std::string& query, std::string_view body) const {
  const api::HttpReply reply = call("POST", "/v1/jobs?" + query, body);
  if (reply.status != 202) throw std::runtime_error(reply.body);
  return json_at(reply.body, "/id");
}

std::string Endpoint::state_of(const std::string& id) const {
  return json_at(get("/v1/jobs/" + id), "/state");
}

std::string Endpoint::finished_job(const std::string& id) const {
  return get("/v1/jobs/" + id + "?wait=3600");
}

TestServer::TestServer(const fs::path& data, server::ServerOptions options,
                       std::vector<std::string> child_command)
    : data_(must(storage::DataFolder::open(data))),
      tokens_(storage::open_file_token_store(data)),
      engine_(2, &data_->cache()) {
  options.address.ip = "127.0.0.1";
  const scheduler::JobService::Parts parts{.jobs = data_->jobs(),
                                           .blobs = data_->blobs(),
                                           .run = std::bind_front(&TestServer::run_job, this),
                                           .child_command = std::move(child_command)};
  server_ = must(server::Server::start(options, parts, data_->history(), *tokens_));
  port = server_->address().port;
  network_ = std::jthread([this](const std::stop_token& stop) { server_->run(stop); });
}

Endpoint TestServer::make_token(const std::string& team, storage::Role role) {
  return {port, must(tokens_->issue(team, role, "")).secret};
}

void TestServer::hold_jobs(bool held) {
  const std::lock_guard lock(mutex_);
  held_ = held;
  changed_.notify_all();
}

void TestServer::wait_until_holding(int jobs) {
  wait_until([&] {
    const std::lock_guard lock(mutex_);
    return holding_ == jobs;
  });
}

std::string TestServer::last_cache_scope() {
  const std::lock_guard lock(mutex_);
  return last_cache_scope_;
}

Result<scheduler::JobResult> TestServer::run_job(const scheduler::JobSpec& job) {
  {
    job.on_progress({"held", 0.25});
    std::unique_lock lock(mutex_);
    last_cache_scope_ = job.cache_scope;
    ++holding_;
    changed_.wait(lock, job.cancel, [this] { return !held_; });
    --holding_;
  }
  return engine_.run(job);
}

}  // namespace dexmill::harness
