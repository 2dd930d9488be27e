// Gives each bundle one register for its whole life, in a frame of a given size whose last
// registers are the parameters. A bundle that is out of an instruction's reach is copied through
// a free register there; the emitter finds one, and asks for an eviction if there is none.
#pragma once

#include <cstdint>
#include <vector>

#include "ir/lower/bundles.h"
#include "ir/lower/occupancy.h"

namespace dexmill::ir {

struct Frame {
  uint32_t registers = 0;
  bool high_windows = false;  // Keep the arguments of /range calls out of the low registers.
};

class Assignment {
 public:
  Assignment(const Method& method, Bundles& bundles) : method_(method), bundles_(bundles) {}

  // False if the frame is too small.
  bool assign(Frame frame);
  // Frees a register below `limit` at a position, sparing the operands of `user`.
  bool evict(uint32_t position, uint32_t limit, InstId user);

  uint32_t registers() const { return frame_.registers; }
  // kNoRegister for a constant that is loaded wherever it is needed.
  uint32_t of(InstId value) const { return register_[bundles_.of(value)]; }
  uint32_t arrives_in(InstId param) const { return arrives_in_[method_[param].ref]; }
  uint32_t first_parameter() const { return first_parameter_; }
  // The first of the registers that are set aside for a /range call.
  uint32_t window(InstId call) const { return window_[call]; }
  const Occupancy& occupancy() const { return occupancy_; }

 private:
  // What it costs to pass one argument of a /range call.
  struct Argument {
    InstId bundle;
    uint32_t offset = 0;
    bool movable = false;  // Its bundle could be put in the slot, if `free` has that.
    RegisterSet free;
  };

  bool is_roomy() const { return frame_.registers > 16; }
  uint32_t words(InstId bundle) const { return width(method_[bundle].kind); }
  void place_parameters();
  bool place_window(InstId call);
  void reserve_window(InstId call);
  int32_t window_cost(uint32_t base, size_t count) const;
  int32_t cost_in_slot(InstId bundle, uint32_t slot) const;
  bool stays_in(const Argument& argument, uint32_t slot) const;
  void order_bundles();
  bool place(InstId bundle);
  uint32_t choose(InstId bundle, uint32_t from, uint32_t limit);
  void find_free(InstId bundle, RegisterSet& free) const;
  void put(InstId bundle, uint32_t reg);

  const Method& method_;
  Bundles& bundles_;
  Frame frame_;
  Occupancy occupancy_;
  IdVector<InstId, uint32_t> register_;
  IdVector<InstId, uint32_t> window_;
  std::vector<uint32_t> arrives_in_;
  uint32_t first_parameter_ = 0;
  uint32_t last_window_ = 0;
  std::vector<InstId> order_;
  std::vector<Argument> arguments_;
  RegisterSet free_;
};

}  // namespace dexmill::ir
