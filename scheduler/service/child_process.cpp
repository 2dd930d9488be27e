#include "scheduler/service/child_process.h"

#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <cstring>
#include <fstream>
#include <mutex>
#include <optional>

#include "storage/record_codec.h"
#include "support/byte_io.h"
#include "support/mapped_file.h"

namespace dexmill::scheduler {
namespace {

constexpr int kPollMilliseconds = 20;

// Sent as its size in 64 bits, and then its bytes.
struct Message {
  std::string phase;
  double fraction = 0;
  bool is_last = false;
  JobOutcome outcome;  // In the last.

  static auto fields(auto& r) { return std::tie(r.phase, r.fraction, r.is_last, r.outcome); }
};

Error system_error(std::string_view action, int number = errno) {
  return Error::io("cannot {}: {}", action, std::generic_category().message(number));
}

class Descriptor {
 public:
  explicit Descriptor(int number) : number_(number) {}
  Descriptor(const Descriptor&) = delete;
  ~Descriptor() {
    if (number_ >= 0) close(number_);
  }
  int get() const { return number_; }

 private:
  int number_;
};

bool write_all(int descriptor, Bytes bytes) {
  while (!bytes.empty()) {
    const ssize_t written = write(descriptor, bytes.data(), bytes.size());
    if (written < 0) return false;
    bytes = bytes.subspan(written);
  }
  return true;
}

Result<pid_t> spawn(const std::vector<std::string>& command, int input, int output) {
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&actions, output, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  // In a group of its own, so that a signal to the server's is not taken for the job's crash.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
  std::vector<char*> arguments(command.size() + 1);
  std::ranges::transform(command, arguments.begin(),
                         [](const std::string& word) { return const_cast<char*>(word.c_str()); });
  pid_t child = 0;
  const int error =
      posix_spawn(&child, arguments[0], &actions, &attributes, arguments.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) return system_error("start a process for the job", error);
  return child;
}

// Without mapped files, which the kernel can take back.
uint64_t memory_of(pid_t process) {
  uint64_t size = 0, resident = 0, shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", process)) >> size >> resident >> shared;
  return resident > shared ? (resident - shared) * sysconf(_SC_PAGESIZE) : 0;
}

// Removes the first message from `received`, if it is all there.
std::optional<Message> take_message(std::string& received) {
  ByteReader reader(as_bytes(received));
  const std::string_view bytes = reader.text(reader.u64());
  if (!reader.ok()) return std::nullopt;
  Result<Message> message = storage::decode<Message>(bytes);
  if (!message) return std::nullopt;
  received.erase(0, received.size() - reader.rest().size());
  return *std::move(message);
}

// Nothing if the child ended without an outcome.
std::optional<JobOutcome> follow(pid_t child, int pipe, uint64_t memory,
                                 const TaskControl& control) {
  std::string received;
  std::array<char, 1 << 16> piece{};
  while (!control.cancel.stop_requested()) {
    if (memory_of(child) > memory) {
      return JobOutcome::failure(Error::of(ErrorKind::kTooLarge,
                                           "the job took more than the {} MiB of memory that jobs "
                                           "have. Raise the server's --memory.",
                                           memory >> 20));
    }
    pollfd readable{pipe, POLLIN, 0};
    if (poll(&readable, 1, kPollMilliseconds) <= 0) continue;
    const ssize_t size = read(pipe, piece.data(), piece.size());
    if (size <= 0) return std::nullopt;
    received.append(piece.data(), size);
    while (std::optional<Message> message = take_message(received)) {
      if (message->is_last) return std::move(message->outcome);
      control.on_progress({message->phase, message->fraction});
    }
  }
  return JobOutcome::failure({ErrorKind::kCancelled, "the job was cancelled"});
}

JobOutcome crash(int status) {
  const std::string how = WIFSIGNALED(status) ? fmt::format("signal {}, {}", WTERMSIG(status),
                                                            strsignal(WTERMSIG(status)))
                                              : fmt::format("exit status {}", WEXITSTATUS(status));
  return {JobOutcome::End::kCrashed,
          Error::of(ErrorKind::kInternal,
                    "the job killed its process ({}). If the machine had enough memory, this is a "
                    "fault in dexmill, which should be reported.",
                    how)};
}

}  // namespace

Result<JobOutcome> run_in_child(const std::vector<std::string>& command, uint64_t memory,
                                const JobTask& task, const TaskControl& control) {
  const Descriptor input(memfd_create("task", MFD_CLOEXEC));
  std::array<int, 2> ends{};
  if (input.get() < 0 || !write_all(input.get(), as_bytes(storage::encode(task))) ||
      pipe2(ends.data(), O_CLOEXEC) != 0) {
    return system_error("hand the job to another process");
  }
  const Descriptor pipe(ends[0]);
  const pid_t child = TRY(spawn(command, input.get(), Descriptor(ends[1]).get()));

  std::optional<JobOutcome> outcome = follow(child, pipe.get(), memory, control);
  if (outcome) kill(child, SIGKILL);
  int status = 0;
  waitpid(child, &status, 0);
  return outcome ? *std::move(outcome) : crash(status);
}

Status serve_parent(const RunEngine& run) {
  // If the parent has died already, the first write fails.
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  std::ofstream("/proc/self/oom_score_adj") << 1000;  // Kill this sooner than the server.

  const MappedFile input = TRY(MappedFile::open("/proc/self/fd/0").within("standard input"));
  const JobTask task = TRY(storage::decode<JobTask>(as_text(input.bytes())));
  std::stop_source orphaned;
  std::mutex mutex;
  const auto send = [&](const Message& message) {
    const std::string bytes = storage::encode(message);
    Buffer frame;
    ByteWriter(frame).u64(bytes.size()).text(bytes);
    const std::lock_guard lock(mutex);
    if (!write_all(STDOUT_FILENO, frame)) orphaned.request_stop();
  };
  const TaskControl control{[&](const Progress& progress) {
                              send({std::string(progress.phase), progress.fraction});
                            },
                            orphaned.get_token()};
  send({.is_last = true, .outcome = run_task(task, control, run)});
  return {};
}

}  // namespace dexmill::scheduler
