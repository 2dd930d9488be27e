#include "cli/trial.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "support/temporary_file.h"

namespace dexmill::cli {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view kPlaceholder = "{}";

Result<pid_t> start(std::vector<std::string>& command) {
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(), [](std::string& word) { return word.data(); });

  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  // This process blocks Ctrl-C in order to clean up, which the command must not inherit.
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  pid_t child = 0;
  const int error =
      posix_spawnp(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) {
    return Error::bad_input("cannot run {}: {}", command[0], std::system_category().message(error));
  }
  return child;
}

}  // namespace

Trial::Trial(std::vector<std::string> command, const fs::path& file_name)
    : command_(std::move(command)),
      candidate_(fs::absolute(fs::temp_directory_path()) / ("dexmill-" + random_name()) /
                 file_name) {
  fs::create_directory(candidate_.parent_path());
  fs::permissions(candidate_.parent_path(), fs::perms::owner_all);
  const auto is_placed = [](const std::string& word) {
    return word.find(kPlaceholder) != std::string::npos;
  };
  if (std::ranges::none_of(command_, is_placed)) command_.emplace_back(kPlaceholder);
  for (std::string& word : command_) boost::replace_all(word, kPlaceholder, candidate_.string());
}

Trial::~Trial() {
  std::error_code ignored;
  fs::remove_all(candidate_.parent_path(), ignored);
}

Result<bool> Trial::passes() {
  const pid_t child = TRY(start(command_));
  int status = 0;
  while (waitpid(child, &status, 0) < 0) {
    if (errno == EINTR) continue;
    return Error::io("cannot wait for {}: {}", command_[0], std::system_category().message(errno));
  }
  return WIFEXITED(status) && WEXITSTATUS(status) == 0;
}

}  // namespace dexmill::cli
