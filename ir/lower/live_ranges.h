// Where each value is live, along the blocks in reverse postorder.
//
// Each instruction has two positions: it reads at an even one and writes at the next. So a result
// may take the register of an operand that dies, and what only a handler needs dies on reading.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "ir/cfg.h"
#include "ir/devices.h"
#include "ir/method.h"

namespace dexmill::ir {

struct Range {
  uint32_t from = 0;
  uint32_t to = 0;  // Exclusive.
};
// Ascending and disjoint.
using Ranges = std::vector<Range>;

bool covers(const Ranges& ranges, uint32_t position);
bool overlap(const Ranges& left, const Ranges& right);
void unite(Ranges& into, const Ranges& other);

class LiveRanges {
 public:
  struct Use {
    InstId user;
    uint32_t operand = 0;
  };

  LiveRanges(const Method& method, Cfg& cfg) : method_(method), cfg_(cfg) {}
  void compute(const Devices& devices);

  uint32_t position_limit() const { return position_limit_; }
  uint32_t read_position(InstId id) const { return position_[id]; }
  uint32_t start(BlockId block) const { return spans_[block].from; }
  std::span<const Use> uses(InstId value) const {
    return std::span(uses_).subspan(first_use_[value.index],
                                    first_use_[value.index + 1] - first_use_[value.index]);
  }
  // Those that need a register, in order of definition.
  std::span<const InstId> values() const { return values_; }
  // The caller may change these.
  Ranges& operator[](InstId value) { return ranges_[value]; }
  const Ranges& operator[](InstId value) const { return ranges_[value]; }

 private:
  struct BlockSpan {
    uint32_t from = 0;
    uint32_t to = 0;
    InstId visitor;  // The value that `live_to` is about.
    uint32_t live_to = 0;
  };

  void number_and_collect_uses();
  void compute_ranges(InstId value, const Devices& devices);
  uint32_t leaves_at(BlockId from, BlockId to) const;

  const Method& method_;
  Cfg& cfg_;
  uint32_t position_limit_ = 0;
  IdVector<InstId, uint32_t> position_;
  IdVector<BlockId, BlockSpan> spans_;
  std::vector<uint32_t> first_use_;
  std::vector<Use> uses_;
  std::vector<InstId> values_;
  IdVector<InstId, Ranges> ranges_;  // Never shrinks, so that the lists keep their memory.
  std::vector<BlockId> live_in_;
};

}  // namespace dexmill::ir
