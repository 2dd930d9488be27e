// Which registers are taken at each position. One look at a bundle's positions gives all the
// registers that are free for it.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "ir/lower/live_ranges.h"

namespace dexmill::ir {

inline constexpr uint32_t kNoRegister = UINT32_MAX;

class RegisterSet {
 public:
  bool has(uint32_t reg) const { return reg < size_ && (words_[reg / 64] >> reg % 64 & 1) != 0; }
  bool has(uint32_t reg, uint32_t count) const { return has(reg) && (count == 1 || has(reg + 1)); }
  void erase(uint32_t reg, uint32_t count) {
    for (; count > 0 && reg < size_; --count, ++reg) words_[reg / 64] &= ~(uint64_t{1} << reg % 64);
  }
  // The lowest register in [from, limit) that starts `count` members, one or two.
  uint32_t find(uint32_t count, uint32_t from, uint32_t limit) const {
    limit = std::min(limit, size_);
    while (from + count <= limit) {
      const uint64_t rest = words_[from / 64] >> from % 64;
      if ((rest & 1) == 0) {
        from += rest == 0 ? 64 - from % 64 : std::countr_zero(rest);
      } else if (count == 1 || has(from + 1)) {
        return from;
      } else {
        from += 2;
      }
    }
    return kNoRegister;
  }

 private:
  friend class Occupancy;
  std::vector<uint64_t> words_;
  uint32_t size_ = 0;
};

class Occupancy {
 public:
  void reset(uint32_t positions, uint32_t registers) {
    registers_ = registers;
    positions_ = positions;
    taken_.assign(size_t{positions} * words(), 0);
  }

  void set(std::span<const Range> ranges, uint32_t reg, uint32_t count, bool taken) {
    for (; count > 0; --count, ++reg) {
      uint64_t* column = &taken_[size_t{reg / 64} * positions_];
      const uint64_t bit = uint64_t{1} << reg % 64;
      const uint64_t value = taken ? bit : 0;
      for (const Range& range : ranges) {
        for (uint32_t at = range.from; at < range.to; ++at)
          column[at] = (column[at] & ~bit) | value;
      }
    }
  }

  void find_free(std::span<const Range> ranges, RegisterSet& free) const {
    free.size_ = registers_;
    free.words_.resize(words());
    for (size_t word = 0; word < words(); ++word) {
      const uint64_t* column = &taken_[word * positions_];
      uint64_t taken = 0;
      for (const Range& range : ranges) {
        for (uint32_t at = range.from; at < range.to; ++at) taken |= column[at];
      }
      free.words_[word] = ~taken;
    }
  }
  void find_free(uint32_t position, RegisterSet& free) const {
    const Range here{position, position + 1};
    find_free({&here, 1}, free);
  }

 private:
  size_t words() const { return (registers_ + 63) / 64; }

  uint32_t registers_ = 0;
  uint32_t positions_ = 0;
  std::vector<uint64_t> taken_;  // A column of positions for each 64 registers.
};

}  // namespace dexmill::ir
