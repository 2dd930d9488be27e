// Finds every place where a sequence that occurs more than once could give way to a call.
#pragma once

#include "passes/outlining/call_site.h"
#include "passes/outlining/context.h"
#include "passes/outlining/guidance.h"

namespace dexmill::passes::outlining {

// The classes that could hold one outline are equal in these.
struct Home {
  static constexpr uint32_t kAny = UINT32_MAX;

  uint32_t module = 0;
  uint32_t version = 0;  // ART checks code by its file's DEX version.
  uint32_t package = kAny;
  uint32_t file = kAny;

  // NOLINTNEXTLINE(modernize-use-nullptr): the check mistakes the defaulted comparison.
  friend auto operator<=>(const Home&, const Home&) = default;
};
Home home_of(const Context& cx, const Caller& caller, bool needs_package);

struct Site {
  Registers free = 0;
  uint64_t family = 0;  // Equal for the sites that one outline could serve.
  const Argument* first_argument = nullptr;
  uint32_t caller = 0;
  uint32_t first = 0;  // These two are steps, counted through all callers.
  uint32_t end = 0;
  uint32_t text = 0;  // A hash of its code units.
  dex::TypeId result;
  int16_t saved_bytes = 0;  // Before paying for the call.
  uint16_t body_units = 0;
  uint8_t argument_count = 0;
  uint8_t throwers = 0;
  bool needs_package = false;

  std::span<const Argument> arguments() const { return {first_argument, argument_count}; }
};

struct Search {
  std::vector<std::vector<Site>> shards;  // Each sorted by family and place. None splits a family.
  std::vector<uint32_t> first_steps;      // Of each caller, and then the number of all steps.
  std::array<int64_t, kVerdicts> verdicts{};
  std::vector<std::unique_ptr<Arena>> arenas;
};

Search find_sites(const Context& cx, std::span<const Caller> callers,
                  const ParallelFor& parallel_for);

}  // namespace dexmill::passes::outlining
