// What a job's profiles say of its input. Methods are named by dex::Method::input_id(). Nothing
// changes once the profiles are read, so any thread may ask.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "formats/dex/program.h"
#include "formats/profile/rule_set.h"
#include "support/result.h"

namespace dexmill::passes {

struct MethodStats {
  double calls = 0;     // The mean number of calls in a trace.
  float appear100 = 0;  // The percentage of traces in which it ran.
  float rank100 = 0;    // Where in a trace it first ran, from 0 to 100.
};

// From this many calls on, a method is worth preparing for being inlined.
inline constexpr double kHotCalls = 100;

struct BlockStats {
  float hits = 0;
  float appear100 = 0;

  bool operator==(const BlockStats&) const = default;
};

// A stretch of a method's input code that has one line and one value.
struct BlockSpan {
  uint32_t pc = 0;    // It ends where the next begins.
  uint32_t line = 0;  // As a stack trace gives it: perhaps the address, perhaps dex::kNoLine.
  std::optional<BlockStats> stats;
};

// One scenario of use, such as `ColdStart`. No profile names a call site or a receiver.
class Interaction {
 public:
  Interaction(std::string name, bool is_measured)
      : name_(std::move(name)), is_measured_(is_measured) {}

  const std::string& name() const { return name_; }
  // False for the one that stands for the ART profiles, which has a row of 100 calls and
  // appear100 100 for each hot method.
  bool is_measured() const { return is_measured_; }

  std::span<const dex::MethodId> methods() const { return methods_; }  // Those that have a row.
  // Null if it has no row.
  const MethodStats* row(dex::MethodId input) const {
    return input.index < row_of_.size() && row_of_[input] != 0 ? &rows_[row_of_[input] - 1]
                                                               : nullptr;
  }

  // These give nothing where the value is unknown. In a method whose blocks the profile lacks or
  // does not fit, every block has 1 hit if the method has a row here.
  std::optional<BlockStats> block_at_offset(dex::MethodId input, uint32_t input_pc) const;
  // The maximum over the code that had this line in the input.
  std::optional<BlockStats> block_at_line(dex::MethodId input, uint32_t input_line) const;
  // For code as it is now, by the line of an instruction, which only one that may throw is sure
  // to have kept. Inlined code has the least of its own value and those of its call sites.
  std::optional<BlockStats> block(dex::MethodId input, std::span<const dex::Frame> frames,
                                  uint32_t line) const;
  bool has_blocks() const { return !blocks_.empty(); }

  // For the reader. Of two entries for one method the first counts.
  void add_row(dex::MethodId input, const MethodStats& stats);
  void add_blocks(dex::MethodId input, std::vector<BlockSpan> spans);

 private:
  std::optional<BlockStats> without_blocks(dex::MethodId input) const;

  std::string name_;
  bool is_measured_;
  std::vector<dex::MethodId> methods_;
  std::vector<MethodStats> rows_;
  IdVector<dex::MethodId, uint32_t> row_of_;  // From 1.
  std::unordered_map<uint32_t, std::vector<BlockSpan>> blocks_;
};

class Profiles {
 public:
  // By name, so `ColdStart` falls back to the nameless one. Null if there is none.
  const Interaction* find(std::string_view name) const;

  // Some method has a row, if only from an ART profile.
  bool has_method_profiles() const;
  // Some method has a row that was measured, so that calls can be ranked.
  bool has_call_counts() const;
  bool has_block_profiles() const;

  // Each column's maximum over all interactions; zeros if the method has no row.
  MethodStats peak(dex::MethodId input) const;
  // The same over the measured ones.
  MethodStats measured_peak(dex::MethodId input) const;
  // The maximum of Interaction::block over the interactions that have block profiles.
  std::optional<BlockStats> peak_block(dex::MethodId input, std::span<const dex::Frame> frames,
                                       uint32_t line) const;

  // Of profile::MethodFlag, in the baseline profile.
  uint8_t art_flags(dex::MethodId input) const { return baseline.flags(input); }
  // The startup profile names the class or one of its methods.
  bool is_startup_class(dex::TypeId type) const { return startup.has_class(type); }
  bool is_startup_method(dex::MethodId input) const { return startup.flags(input) != 0; }
  bool is_coldstart_class(dex::TypeId type) const { return coldstart.has_class(type); }
  bool is_perf_sensitive(dex::TypeId type) const {
    return is_startup_class(type) || is_coldstart_class(type);
  }

  std::vector<Interaction> interactions;  // Sorted by name.
  profile::RuleSet baseline;              // The package's profile and those of --profile, joined.
  profile::RuleSet startup;
  profile::RuleSet coldstart;  // Classes only.
};

// A Redex caller list, looked up in the program as it now is.
struct CallerList {
  std::vector<dex::MethodId> methods;  // Their present ids, in the order of the list.
  std::vector<std::string> warnings;
};
// `by_name` is Redex's `caller_list_prefix`. Messages give the line, but not the file's name.
Result<CallerList> read_caller_list(std::string_view text, bool by_name,
                                    const dex::Program& program);

}  // namespace dexmill::passes
