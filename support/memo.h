#pragma once

#include <array>
#include <cstdint>

namespace dexmill {

// Remembers some recent answers, in a fixed space that stays in the processor's cache.
template <class Answer>
class Memo {
 public:
  void forget() { ++generation_; }

  // `compute` must not use this memo.
  template <class Compute>
  const Answer& recall(uint32_t key, Compute compute) {
    Entry& entry = entries_[key * kGoldenRatio >> (32 - kBits)];
    const uint64_t stamp = generation_ << 32 | key;
    if (entry.stamp != stamp) entry = {stamp, compute()};
    return entry.answer;
  }

 private:
  static constexpr uint32_t kGoldenRatio = 0x9e3779b1;
  static constexpr int kBits = 8;
  struct Entry {
    uint64_t stamp = 0;
    Answer answer{};
  };

  uint64_t generation_ = 1;
  std::array<Entry, size_t{1} << kBits> entries_;
};

}  // namespace dexmill
