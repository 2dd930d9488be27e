// What a long command needs of the terminal: Ctrl-C and a progress bar.
#pragma once

#include <csignal>
#include <mutex>
#include <stop_token>
#include <string>
#include <string_view>
#include <thread>

namespace dexmill::cli {

// Turns SIGINT, SIGTERM and SIGHUP into a stop request, so that the command can clean up. Another
// signal a second later ends the process. Make it before any other thread, which inherits the
// signal mask.
class Interruption {
 public:
  Interruption();
  ~Interruption();

  std::stop_token token() const { return stop_.get_token(); }

 private:
  sigset_t signals_{};
  std::stop_source stop_;
  std::jthread waiter_;
};

// Draws on standard error if that is a terminal, and leaves no trace. Safe on any thread.
class ProgressBar {
 public:
  ProgressBar();
  ~ProgressBar() { clear(); }

  bool visible() const { return visible_; }
  void show(std::string_view label, double fraction);
  // As `show`. Where there is no bar, it prints a line, so call it seldom.
  void report(std::string_view subject, std::string_view label, double fraction);
  // Prints a line that stays.
  void note(std::string_view text);
  void clear() { draw(""); }

 private:
  void draw(const std::string& line);

  bool visible_;
  std::mutex mutex_;
  std::string line_;
};

}  // namespace dexmill::cli
