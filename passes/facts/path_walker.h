// Follows every path through a small method without loops or handlers. Paths are never joined, so
// one visit of each is exact enough, and a budget in proportion to the method's size bounds the
// work.
#pragma once

#include <cstdint>
#include <vector>

#include "formats/dex/program.h"
#include "passes/facts/bytecode.h"
#include "passes/facts/summary.h"

namespace dexmill::passes::linking {

// It assumes that the method verifies, and is safe if it does not.
class PathWalker {
 public:
  enum class Outcome : uint8_t { kWalked, kGaveUp, kMalformed };

  PathWalker(const dex::Symbols& symbols, const dex::Class& owner);

  Outcome walk(const dex::Method& method, const InstructionStarts& starts);

  // Both describe the last walk, if it gave kWalked.
  uint16_t effects() const { return effects_; }
  std::span<const Step> steps() const { return steps_; }

 private:
  struct Value {
    Subject subject;
    dex::TypeId type;  // The class that it was allocated or declared with, if known.
    bool has_number = false;
    int32_t number = 0;  // A constant, or the length of an allocated array.

    bool is_constant() const { return has_number && subject.origin != Subject::kAllocated; }
    bool is_null() const { return is_constant() && number == 0; }
  };
  struct Path {
    uint32_t pc = 0;
    uint32_t length = 0;  // In instructions.
  };

  bool enter(const dex::Method& method);
  void branch(const dex::Instruction& instruction, Path& path);
  void fork(Path path);
  void execute(const dex::Instruction& instruction, uint32_t pc);
  void allocate(const dex::Instruction& instruction, uint32_t pc);
  void access_array(const dex::Instruction& instruction);
  void access_field(const dex::Instruction& instruction, uint32_t pc);
  void call(const dex::Instruction& instruction, uint32_t pc);
  void compute(const dex::Instruction& instruction);
  bool fits_array(const Value& element, const Value& array) const;
  void write_to(const Value& array);
  void add_step(uint32_t pc, Subject subject = {}, uint16_t detail = 0);
  Value& at(uint32_t reg);

  const dex::Symbols& symbols_;
  dex::TypeId string_;
  dex::TypeId own_class_;  // "None" in an interface.
  const dex::Code* code_ = nullptr;
  bool malformed_ = false;
  uint16_t effects_ = 0;
  int64_t budget_ = 0;
  Value result_;  // What a move-result would give.
  std::vector<Value> registers_;
  std::vector<Path> pending_;
  std::vector<Value> pending_registers_;  // A whole frame for each pending path.
  std::vector<Step> steps_;
};

}  // namespace dexmill::passes::linking
