#include "scheduler/phases.h"

#include <algorithm>

namespace dexmill::scheduler {
namespace {

// With the part of a typical job that each phase covers.
struct PhaseInfo {
  std::string_view name;
  double from = 0;
  double to = 0;
};
constexpr PhaseInfo kPhases[] = {
    {"read", 0, 0.04},     {"remove", 0.04, 0.06},  {"summarize", 0.06, 0.08},
    {"link", 0.08, 0.12},  {"optimize", 0.12, 0.6}, {"outline", 0.6, 0.7},
    {"finish", 0.7, 0.75}, {"write", 0.75, 0.85},   {"package", 0.85, 1},
};

}  // namespace

void Phases::begin(Phase phase) {
  end_current();
  graph_.step(kPhases[size_t(phase)].name);
  current_ = phase;
  started_ = std::chrono::steady_clock::now();
  tell(0, 0);
}

void Phases::advance(size_t done, size_t total) { tell(double(done) / double(total), 0.01); }

void Phases::finish() {
  end_current();
  tell(1, 0);
}

void Phases::end_current() {
  if (!current_) return;
  const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - started_;
  const std::string_view name = kPhases[size_t(*current_)].name;
  auto& seconds = report_.phase_seconds;
  auto entry = std::ranges::find_if(seconds, [&](const auto& each) { return each.first == name; });
  if (entry == seconds.end()) entry = seconds.emplace(entry, name, 0);
  entry->second += taken.count();
}

void Phases::tell(double fraction_of_phase, double least_gain) {
  if (!job_.on_progress || !current_) return;
  const PhaseInfo& phase = kPhases[size_t(*current_)];
  const double fraction =
      std::min(phase.to, phase.from + (phase.to - phase.from) * fraction_of_phase);
  const std::lock_guard lock(mutex_);
  if (fraction < told_ + least_gain) return;
  told_ = fraction;
  job_.on_progress({phase.name, fraction});
}

}  // namespace dexmill::scheduler
