// Finds the runs of operations that occur often enough to pay for a method, whatever their
// registers and constants. Only those are looked at more closely.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "support/parallel.h"

namespace dexmill::passes::outlining {

inline constexpr uint32_t kMaxOperations = 63;
// Thousands of long sequences are like those that start here. Code that fills a table repeats at
// every length from every start, and trying them all would take time and memory out of proportion.
inline constexpr uint64_t kCrowded = uint64_t{1} << kMaxOperations;

// An operation, or with a hash of 0 something that no sequence passes.
struct Token {
  uint32_t hash = 0;
  uint16_t units = 0;      // With the moves, constants and gotos that go with it.
  uint16_t own_units = 0;  // Without them.
};

// For each token, bit n is set if the n + 1 operations from there on may be worth outlining,
// and kCrowded may be. The last token has a hash of 0.
std::vector<uint64_t> find_repeats(std::span<const Token> tokens, const ParallelFor& parallel_for);

// For hashes whose collisions are caught later.
constexpr uint64_t mix(uint64_t hash, uint64_t word) {
  const __uint128_t product = __uint128_t{hash ^ word ^ 0x2545f4914f6cdd1d} * 0x9e3779b97f4a7c15;
  return uint64_t(product) ^ uint64_t(product >> 64);
}

}  // namespace dexmill::passes::outlining
