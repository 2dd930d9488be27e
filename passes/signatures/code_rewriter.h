// Makes a method's code fit new signatures: its own, and those of the methods that it calls.
//
// The old registers keep their numbers. Above them come any that a call needs to line up its
// arguments, and then the new parameters, which the entry copies to where the old ones were. The
// next round of optimization removes those copies.
#pragma once

#include "formats/dex/code_copier.h"
#include "passes/line_tables.h"
#include "passes/signatures/signature_plan.h"

namespace dexmill::passes::signatures {

// Reusable: it keeps its memory.
class CodeRewriter {
 public:
  CodeRewriter(const dex::Symbols& symbols, const Changes& changes, const KnownValues& known,
               uint32_t min_sdk)
      : symbols_(symbols), changes_(changes), known_(known), min_sdk_(min_sdk) {}

  // The body is not fixed. Null if the result would not fit the format.
  const dex::Code* rewrite(const Body& body, Arena& arena);

 private:
  struct Argument {
    uint16_t reg = 0;
    char type = 0;
  };

  const Change* change_of(const dex::Instruction& instruction) const;
  void list_arguments(const dex::Instruction& call, dex::MethodId callee);
  uint32_t keep_arguments(Arguments removed);
  bool is_in_line() const;
  bool fits_plain_call(uint32_t words) const;
  uint32_t spare_registers_for_calls();
  std::pair<uint32_t, uint32_t> add_entry(const Body& body, uint32_t spare_registers);
  void add_value(Argument parameter, const ValueFacts& value);
  void add_move(uint32_t to, Argument from);
  bool edit(uint32_t pc, dex::Instruction& instruction);
  void add_call(const dex::Instruction& call, const Change& change);
  Bytes make_debug_item(dex::MethodId id);

  const dex::Symbols& symbols_;
  const Changes& changes_;
  const KnownValues& known_;
  uint32_t min_sdk_;
  dex::Assembler assembler_;
  dex::CodeCopier copier_{assembler_};
  const dex::Code* code_ = nullptr;
  Change own_;
  bool has_entry_ = false;  // The old instructions may no longer start at 0.
  std::vector<Argument> arguments_;
  LineTables lines_;
  Buffer debug_;
};

}  // namespace dexmill::passes::signatures
