// Finds an earlier instruction that computed the same thing.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <vector>

#include "ir/method.h"

namespace dexmill::passes {

struct Expression {
  static constexpr size_t kMaxOperands = 3;

  dex::Opcode opcode{};
  uint32_t ref = 0;
  uint32_t heap = 0;  // The version of the memory that it reads.
  int64_t literal = 0;
  std::array<ir::InstId, kMaxOperands> operands;
  friend bool operator==(const Expression&, const Expression&) = default;
};

class ExpressionTable {
 public:
  struct Entry {
    Expression expression;
    ir::InstId inst;   // That must have completed.
    ir::InstId value;  // What a load would give: the instruction itself, or what it stored.
    uint32_t time = 0;
  };

  void reset(size_t instructions) {
    entries_.clear();
    slots_.assign(std::bit_ceil(4 * instructions), kEmpty);
  }

  // The entry that was last put for an expression, or null.
  const Entry* find(const Expression& expression) {
    const uint32_t index = slot(expression);
    return index == kEmpty ? nullptr : &entries_[index];
  }

  // At most three times for each instruction.
  void put(const Entry& entry) {
    slot(entry.expression) = entries_.size();
    entries_.push_back(entry);
  }

 private:
  static constexpr uint32_t kEmpty = UINT32_MAX;

  uint32_t& slot(const Expression& expression) {
    constexpr uint64_t kGolden = 0x9e3779b97f4a7c15;
    uint64_t hash =
        (uint64_t{expression.ref} << 32 | expression.heap << 8) + uint8_t(expression.opcode);
    hash = hash * kGolden + expression.literal;
    for (const ir::InstId operand : expression.operands) hash = hash * kGolden + operand.index;
    size_t at = hash * kGolden >> 32;
    while (true) {
      uint32_t& index = slots_[at++ & (slots_.size() - 1)];
      if (index == kEmpty || entries_[index].expression == expression) return index;
    }
  }

  std::vector<Entry> entries_;
  std::vector<uint32_t> slots_;
};

}  // namespace dexmill::passes
