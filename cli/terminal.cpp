#include "cli/terminal.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>

namespace dexmill::cli {

Interruption::Interruption() {
  sigemptyset(&signals_);
  for (const int signal : {SIGINT, SIGTERM}) sigaddset(&signals_, signal);
  struct sigaction hang_up {};
  sigaction(SIGHUP, nullptr, &hang_up);
  if (hang_up.sa_handler != SIG_IGN) sigaddset(&signals_, SIGHUP);  // nohup ignores it.
  pthread_sigmask(SIG_BLOCK, &signals_, nullptr);

  waiter_ = std::jthread([this](const std::stop_token& finished) {
    using Clock = std::chrono::steady_clock;
    Clock::time_point first;
    int signal = 0;
    while (sigwait(&signals_, &signal) == 0 && !finished.stop_requested()) {
      if (stop_.request_stop()) first = Clock::now();
      // Not sooner: `timeout` and a closing terminal each send their signal twice.
      if (Clock::now() - first > std::chrono::seconds(1)) std::_Exit(128 + signal);
    }
  });
}

Interruption::~Interruption() {
  waiter_.request_stop();
  pthread_kill(waiter_.native_handle(), SIGINT);
}

ProgressBar::ProgressBar() {
  const char* terminal = std::getenv("TERM");
  visible_ = isatty(STDERR_FILENO) && (terminal == nullptr || std::string_view(terminal) != "dumb");
}

void ProgressBar::show(std::string_view label, double fraction) {
  if (!visible_) return;
  constexpr int kWidth = 30;
  const int percent = static_cast<int>(std::clamp(fraction, 0.0, 1.0) * 100);
  draw(fmt::format("[{:<{}}] {:>3}% {:.40}", std::string(percent * kWidth / 100, '#'), kWidth,
                   percent, label));
}

void ProgressBar::report(std::string_view subject, std::string_view label, double fraction) {
  if (visible_) return show(label, fraction);
  note(fmt::format("{}: {}{}", subject, label,
                   fraction > 0 ? fmt::format(", {:.0f}%", 100 * fraction) : ""));
}

void ProgressBar::note(std::string_view text) {
  clear();
  fmt::print(stderr, "dexmill: {}\n", text);
}

void ProgressBar::draw(const std::string& line) {
  const std::lock_guard lock(mutex_);
  if (line == line_) return;
  line_ = line;
  std::fputs(("\r\033[K" + line).c_str(), stderr);
}

}  // namespace dexmill::cli
