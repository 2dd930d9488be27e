// Narrows a misbehaving app down to one method and one pass. A method's result does not depend on
// which others are optimized, so any run of them can be tried on its own.
#include <fmt/format.h>

#include "cli/commands.h"
#include "cli/local_files.h"
#include "cli/terminal.h"
#include "cli/trial.h"
#include "scheduler/engine.h"

namespace dexmill::cli {
namespace {

class Bisection {
 public:
  Bisection(api::ResolvedJob job, Trial& trial, unsigned threads, std::stop_token cancel)
      : trial_(trial),
        engine_(threads, nullptr),
        spec_{.input = std::move(job.input),
              .options = std::move(job.options),
              .artifact = trial.candidate(),
              .cancel = std::move(cancel)} {}

  Status run() {
    spec_.probe.list_rewritten = true;
    scheduler::JobResult whole = TRY(engine_.run(spec_));
    spec_.probe.list_rewritten = false;
    methods_ = std::move(whole.rewritten);
    if (!TRY(judge(fmt::format("all {} changed methods", methods_.size())))) {
      return Error::bad_input(
          "the command succeeds on the optimized app, so there is no fault to find.");
    }
    if (TRY(fails(0, 0))) {
      return Error::bad_input(
          "the command fails even with no method changed. Check that it succeeds on the input, and "
          "that it signs the candidate if it installs it.");
    }
    TRY(narrow_methods());
    print_findings(TRY(narrow_passes(whole.passes)));
    return {};
  }

 private:
  // Whether the command fails on the candidate.
  Result<bool> judge(std::string_view what) {
    const bool passed = TRY(trial_.passes());
    if (spec_.cancel.stop_requested()) return Error::of(ErrorKind::kCancelled, "interrupted");
    fmt::print(stderr, "dexmill: {}: {}\n", what, passed ? "good" : "bad");
    return !passed;
  }

  // With only this run of `methods_` optimized.
  Result<bool> fails(size_t first, size_t end, std::string_view note = "") {
    spec_.probe.first_method = first < end ? methods_[first].number : 0;
    spec_.probe.end_method = first < end ? methods_[end - 1].number + 1 : 0;
    TRY(engine_.run(spec_));
    return judge(first == end ? "no method"
                              : fmt::format("methods {} to {}{}", first + 1, end, note));
  }

  // Moves `bad` towards `good` for as long as the command still fails.
  template <class Fails>
  Status search(size_t good, size_t& bad, Fails fails_at) {
    while (std::max(good, bad) - std::min(good, bad) > 1) {
      const size_t middle = (good + bad) / 2;
      (TRY(fails_at(middle)) ? bad : good) = middle;
    }
    return {};
  }

  Status narrow_methods() {
    end_ = methods_.size();
    if (end_ == 0) return Error::bad_input("the command gives different results for the same app.");
    TRY(search(0, end_, [this](size_t end) { return fails(0, end); }));
    if (end_ == 1 || TRY(fails(end_ - 1, end_))) {
      first_ = end_ - 1;
      return {};
    }
    return search(end_ - 1, first_, [this](size_t first) { return fails(first, end_); });
  }

  // Drops each pass without which the command still fails, and gives the rest.
  Result<std::vector<std::string>> narrow_passes(const std::vector<std::string>& passes) {
    std::vector<std::string> needed;
    for (const std::string& pass : passes) {
      spec_.options.skip_passes.push_back(pass);
      if (TRY(fails(first_, end_, fmt::format(", without {}", pass)))) continue;
      spec_.options.skip_passes.pop_back();
      needed.push_back(pass);
    }
    return needed;
  }

  void print_findings(const std::vector<std::string>& passes) const {
    const std::string& method = methods_[end_ - 1].name;
    fmt::print("Method   {}\n", method);
    if (end_ - first_ > 1) fmt::print("With     {}\n", methods_[first_].name);
    if (passes.empty()) {
      fmt::print("Pass     none: lifting the method to SSA and lowering it again is enough\n");
    } else {
      fmt::print("Pass     {}\n", fmt::join(passes, " with "));
    }
    fmt::print(
        "Give the method to `dexmill explain` to see the change, or to --exclude to avoid it.\n");
  }

  Trial& trial_;
  scheduler::Engine engine_;
  scheduler::JobSpec spec_;
  std::vector<scheduler::RewrittenMethod> methods_;
  // The shortest run of `methods_` known to fail.
  size_t first_ = 0;
  size_t end_ = 0;
};

}  // namespace

Status bisect(BisectArguments arguments) {
  const Interruption interruption;
  api::ResolvedJob job = TRY(resolve_locally(arguments.job));
  // The user's own name for the file might not survive a shell, but tools go by its ending.
  Trial trial(std::move(arguments.command), "candidate" + job.input.path.extension().string());
  return Bisection(std::move(job), trial, arguments.threads, interruption.token()).run();
}

}  // namespace dexmill::cli
