// Groups the values that should share a register, and works out what each group would gain from a
// low one.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/lower/live_ranges.h"

namespace dexmill::ir {

// Named by one of its values.
struct Bundle {
  InstId param;            // The parameter among its values, if any.
  uint32_t length = 0;     // In positions.
  uint32_t benefit = 0;    // Half code units that a register below 16 saves.
  uint32_t byte_uses = 0;  // Operands that any register below 256 serves.
  uint32_t first_tie = UINT32_MAX;
  bool is_const = false;  // A lone constant, which can be loaded again wherever it is needed.
  bool floats = false;    // A constant that is better off without a register.
};

// A wish concerning the registers of two bundles.
struct Tie {
  InstId other;
  uint32_t weight = 0;  // For having the same. Zero forbids that they overlap by half.
  uint32_t next = UINT32_MAX;
};

class Bundles {
 public:
  Bundles(Method& method, Cfg& cfg) : method_(method), cfg_(cfg), live_(method, cfg) {}

  // No move can stand on a catch edge, so this first adds copies to the method until each phi of a
  // handler is in one bundle with all its operands.
  void build(const Devices& devices);

  // Fills in `benefit` and `byte_uses`, which a frame of 16 registers has no need of.
  void weigh_for_low_registers();

  const LiveRanges& live() const { return live_; }
  std::span<const InstId> all() const { return all_; }
  InstId of(InstId value) const { return leader_[value]; }
  const Bundle& operator[](InstId bundle) const { return bundles_[bundle]; }
  const Ranges& ranges(InstId bundle) const { return live_[bundle]; }
  const Tie& tie(uint32_t index) const { return ties_[index]; }
  // Calls with too many arguments to list.
  std::span<const InstId> range_calls() const { return range_calls_; }
  // The receiver, if its register may never be written.
  InstId pinned() const { return pinned_; }
  // The most words that are live at once, constants aside.
  uint32_t pressure() const { return pressure_; }
  uint64_t total_length() const { return total_length_; }

 private:
  InstId find(InstId value);
  void merge(InstId left, InstId right);
  bool try_merge(InstId left, InstId right);
  void merge_casts_in_place();
  bool merge_handler_phis();
  void copy_before_throwers(InstId phi, InstId value);
  void isolate(InstId phi);
  void merge_copies();
  void weigh(const Devices& devices);
  bool is_copied_anyway(InstId user) const;
  void weigh_uses(InstId value);
  void add_ties(InstId value, const Devices& devices);
  void add_tie(InstId left, InstId right, uint32_t weight);
  bool should_float(InstId constant, const Devices& devices) const;
  void measure_pressure();

  Method& method_;
  Cfg& cfg_;
  LiveRanges live_;
  IdVector<InstId, InstId> leader_;
  IdVector<InstId, Bundle> bundles_;
  std::vector<InstId> all_;
  std::vector<Tie> ties_;
  std::vector<InstId> range_calls_;
  InstId pinned_;
  uint32_t first_copy_ = 0;  // Instructions from this id on were added for catch edges.
  bool weighed_uses_ = false;
  uint32_t pressure_ = 0;
  uint64_t total_length_ = 0;
  std::vector<InstId> casts_;
  std::vector<InstId> handler_phis_;
  std::vector<std::pair<InstId, InstId>> unmerged_;
  IdVector<BlockId, InstId> copy_in_;
  std::vector<int32_t> pressure_steps_;
};

}  // namespace dexmill::ir
